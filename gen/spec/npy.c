#include "spec/npy.h"

#include "base/arith.h"
#include "base/file.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

struct npy_header {
    struct shape shape;
    enum type wanted;
    char kind; /* f, i or u */
    int element_bytes;
    bool big_endian, fortran_order;
};

static uint64_t load_unsigned(const char *bytes, int count, bool big_endian) {
    uint64_t value = 0;
    for (int i = 0; i < count; i++) value = value << 8 | (unsigned char)bytes[big_endian ? i : count - 1 - i];
    return value;
}

/* The header is a Python dictionary. Returns where the value of `key` starts, or an empty string. */
static const char *find_value(const char *dictionary, const char *key) {
    const char *found = strstr(dictionary, key);
    if (found) found = strchr(found, ':');
    return found ? found + 1 + strspn(found + 1, " ") : "";
}

static bool parse_type(const char *value, struct npy_header *header, convgen_error *error) {
    const char *type = *value ? value + 1 : value;
    int length = (int)strspn(type, "<>|=0123456789abcfiuOSUV");
    bool floats = header->wanted == TYPE_FLOAT32;
    if (length != 3 || !strchr(type[2] == '1' ? "<>|" : "<>", type[0]) || !strchr(floats ? "f" : "iu", type[1]) ||
        !strchr(floats ? "48" : "1248", type[2]))
        return REFUSE(error, "holds elements of type '%.*s'; %s it as %s, with astype(numpy.%s)", length, type,
                      floats ? "save" : "quantise it, and save", type_name(header->wanted), type_name(header->wanted));
    header->kind = type[1];
    header->big_endian = type[0] == '>';
    header->element_bytes = type[2] - '0';
    return true;
}

static bool parse_shape(const char *value, struct shape *shape, convgen_error *error) {
    if (*value++ != '(') return REFUSE(error, "the .npy header has no shape");
    for (value += strspn(value, " "); *value != ')'; value += strspn(value, "L, ")) {
        char *end = NULL;
        long long size = strtoll(value, &end, 10);
        if (end == value || size < 0) return REFUSE(error, "the .npy header has a damaged shape");
        if (size == 0) return REFUSE(error, "the array is empty");
        if (shape->rank == MAX_DIMENSIONS) return REFUSE(error, "the array has more than %d axes", MAX_DIMENSIONS);
        shape->sizes[shape->rank++] = size;
        value = end;
    }
    return shape_count(shape) <= MAX_ELEMENTS ||
           REFUSE(error, "shape %s has more than %" PRId64 " elements", shape_phrase(shape).text, MAX_ELEMENTS);
}

static bool parse_dictionary(const char *bytes, size_t length, struct npy_header *header, convgen_error *error) {
    struct text copy = {0};
    text_add_bytes(&copy, bytes, length);
    const char *dictionary = text_string(&copy), *order = find_value(dictionary, "fortran_order");
    header->fortran_order = *order == 'T';
    bool ok = (!copy.failed || OUT_OF_MEMORY(error)) &&
              (*order == 'T' || *order == 'F' || REFUSE(error, "the .npy header is damaged")) &&
              parse_type(find_value(dictionary, "descr"), header, error) &&
              parse_shape(find_value(dictionary, "shape"), &header->shape, error);
    text_free(&copy);
    return ok;
}

/* Sets `data` to the offset of the first element. */
static bool parse_header(const struct text *file, struct npy_header *header, size_t *data, convgen_error *error) {
    enum { MAGIC_BYTES = 6, LENGTH_OFFSET = 8, SHORTEST_FILE = 12 };
    if (file->length < SHORTEST_FILE || memcmp(file->bytes, "\x93NUMPY", MAGIC_BYTES) != 0)
        return REFUSE(error, "not a .npy file; write one with numpy.save");
    int version = (unsigned char)file->bytes[MAGIC_BYTES], length_bytes = version == 1 ? 2 : 4;
    if (version < 1 || version > 3) return REFUSE(error, "unknown .npy version %d; 1 to 3 are known", version);
    size_t start = LENGTH_OFFSET + (size_t)length_bytes;
    size_t length = (size_t)load_unsigned(file->bytes + LENGTH_OFFSET, length_bytes, false);
    if (length > file->length - start) return REFUSE(error, "the file ends inside its header");
    *data = start + length;
    return parse_dictionary(file->bytes + start, length, header, error);
}

/* Where the element with this index in C order stands in the file. */
static int64_t file_index(const struct npy_header *header, int64_t index) {
    if (!header->fortran_order) return index;
    int64_t reversed = 0;
    for (int i = header->shape.rank - 1; i >= 0; i--) {
        reversed = reversed * header->shape.sizes[i] + index % header->shape.sizes[i];
        index /= header->shape.sizes[i];
    }
    return reversed;
}

static double load_element(const struct npy_header *header, const char *bytes) {
    return stored_value((struct stored_type){header->kind, header->element_bytes},
                        load_unsigned(bytes, header->element_bytes, header->big_endian));
}

static bool store_element(struct tensor *tensor, int64_t index, double value, convgen_error *error) {
    enum type type = tensor->type;
    if (type == TYPE_FLOAT32 && isfinite(value) && !isfinite((float)value))
        return REFUSE(error, "value %" PRId64 " is too large for float32", index);
    if (type != TYPE_FLOAT32 && (value < type_least(type) || value > type_most(type)))
        return REFUSE(error, "value %" PRId64 " is %.0f, but the layer takes %s: from %" PRId32 " to %" PRId32, index,
                      value, type_name(type), type_least(type), type_most(type));
    set_element(tensor->values, type, index, value);
    return true;
}

bool parse_npy(const struct text *file, enum type type, struct tensor *tensor, convgen_error *error) {
    struct npy_header header = {.wanted = type};
    size_t data = 0;
    if (!parse_header(file, &header, &data, error)) return false;
    int64_t count = shape_count(&header.shape), needed = count * header.element_bytes;
    if ((int64_t)(file->length - data) != needed)
        return REFUSE(error, "shape %s needs %" PRId64 " bytes of data, but the file has %zu",
                      shape_phrase(&header.shape).text, needed, file->length - data);
    *tensor = (struct tensor){header.shape, type, calloc((size_t)count, (size_t)type_bytes(type))};
    if (!tensor->values) return OUT_OF_MEMORY(error);
    for (int64_t i = 0; i < count; i++) {
        double value = load_element(&header, file->bytes + data + file_index(&header, i) * header.element_bytes);
        if (!store_element(tensor, i, value, error)) return false;
    }
    return true;
}

bool load_npy(const char *path, enum type type, struct tensor *tensor, convgen_error *error) {
    struct text file = {0};
    bool ok = read_file(path, &file, error) && parse_npy(&file, type, tensor, error);
    if (!ok) error_locate(error, path);
    text_free(&file);
    return ok;
}

void print_npy(struct text *file, const struct tensor *tensor) {
    enum { PREFIX_BYTES = 10, ALIGNMENT = 64 };
    const uint16_t one = 1;
    int bytes = type_bytes(tensor->type);
    const char *order = bytes == 1 ? "|" : *(const char *)&one ? "<" : ">";
    struct phrase dictionary = phrase("{'descr': '%s%c%d', 'fortran_order': False, 'shape': (%s,), }", order,
                                      type_name(tensor->type)[0], bytes, shape_join(&tensor->shape, ", ").text);
    int length = (int)round_up(PREFIX_BYTES + (int64_t)strlen(dictionary.text) + 1, ALIGNMENT) - PREFIX_BYTES;
    const char version_and_length[] = {1, 0, (char)(length & 0xFF), (char)(length >> 8)};
    text_add(file, "\x93NUMPY");
    text_add_bytes(file, version_and_length, sizeof version_and_length);
    text_printf(file, "%-*s\n", length - 1, dictionary.text);
    text_add_bytes(file, tensor->values, (size_t)(shape_count(&tensor->shape) * bytes));
}
