"""Later words overturn an earlier reading: "James's school" against "James is cool"."""

from pathlib import Path

from hierdecode import Decoder, LanguageModel

OPENING = "JH EY M Z IH S K UW L"  # said quickly, the two sound the same
ENDING = "B IH K AO Z HH IY P L EY Z DH AH G IH T AA R"
RIVALS = ["James's school", "James is cool"]

small_model = LanguageModel.train(Path(__file__).parent / "data" / "james.txt")
for name, decoder in [("A model of ten sentences", Decoder(small_model)), ("The default model", Decoder())]:
    print(name)
    for phonemes, more in [(OPENING, ""), (f"{OPENING} {ENDING}", " because he plays the guitar")]:
        print(f"  {phonemes} -> {decoder.decode(phonemes).text}")
        for rival in decoder.score([start + more for start in RIVALS], phonemes):
            print(f"    {rival.share:6.1%}  {rival.text}")
