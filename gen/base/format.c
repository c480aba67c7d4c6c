#include "base/format.h"

#include <stdlib.h>

struct numeral numeral(int64_t number) {
    struct numeral result = {"-"};
    uint64_t size = number < 0 ? -(uint64_t)number : (uint64_t)number;
    int length = 1 + (number < 0);
    for (uint64_t rest = size; rest >= 10; rest /= 10) length++;
    for (; length > (number < 0); size /= 10) result.text[--length] = (char)('0' + size % 10);
    return result;
}

struct phrase joined_phrase(const char *const *strings) {
    struct phrase result;
    size_t length = 0;
    for (; *strings; strings++)
        for (const char *c = *strings; *c; c++) {
            if (length + 1 == sizeof result.text) return phrase("%.*s...", (int)length, result.text);
            result.text[length++] = *c;
        }
    result.text[length] = '\0';
    return result;
}

struct phrase element_phrase(const char *array, int64_t index) {
    return JOINED(array, "[", numeral(index).text, "]");
}

struct phrase less_zero_point(struct phrase element, int32_t zero_point) {
    if (zero_point == 0) return element;
    return JOINED("(", element.text, zero_point < 0 ? " + " : " - ", numeral(abs(zero_point)).text, ")");
}
