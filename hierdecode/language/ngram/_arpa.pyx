"""The entries of an ARPA section."""

from cpython.conversion cimport PyOS_string_to_double
from cpython.unicode cimport PyUnicode_AsUTF8AndSize
from libc.math cimport INFINITY

cdef double LEAST_LOG = -1e6  # any lower is taken as minus infinity
cdef double ROUNDING = 1e-3  # IRSTLM writes log probabilities a little above 0


cdef inline const char* skip_spaces(const char* text) noexcept:
    while text[0] == 32 or text[0] == 9:
        text += 1
    return text


cdef inline const char* skip_field(const char* text) noexcept:
    while text[0] != 32 and text[0] != 9 and text[0] != 0:
        text += 1
    return text


cdef const char* read_log(const char* text, double highest, float* result) noexcept:
    """The text after the number, or NULL if there is no fit number."""
    cdef char* rest
    cdef double value
    try:
        value = PyOS_string_to_double(text, &rest, NULL)
    except ValueError:
        return NULL
    if rest != skip_field(text) or not value <= highest:
        return NULL
    result[0] = value if value > LEAST_LOG else -INFINITY
    return skip_spaces(rest)


def read_entries(list lines, Py_ssize_t position, dict word_ids, int[:, ::1] rows, float[:, ::1] logs):
    """Fill rows until a line is no entry. Gives that line's position and the number of rows."""
    cdef Py_ssize_t count = 0, column
    cdef const char* text
    cdef const char* stop
    for position in range(position, len(lines)):
        text = skip_spaces(PyUnicode_AsUTF8AndSize(lines[position], NULL))
        if text[0] == 0:
            continue
        text = read_log(text, ROUNDING, &logs[count, 0])
        for column in range(rows.shape[1]):
            if text == NULL or text[0] == 0:
                return position, count
            stop = skip_field(text)
            rows[count, column] = word_ids.setdefault(text[: stop - text], len(word_ids))
            text = skip_spaces(stop)
        logs[count, 0] = min(logs[count, 0], 0)
        logs[count, 1] = 0
        if text[0] != 0:
            text = read_log(text, -LEAST_LOG, &logs[count, 1])
            if text == NULL or text[0] != 0:
                return position, count
        count += 1
    return len(lines), count
