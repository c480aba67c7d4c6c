#include "front/spec/npy.h"

#include "base/arith.h"
#include "base/file.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MAGIC_BYTES = 6, LENGTH_OFFSET = 8, MAX_HEADER_BYTES = 1 << 20 };

struct npy_header {
    struct shape shape;
    enum type wanted;
    struct stored_type stored;
    bool big_endian, fortran_order;
};

static bool is_big_endian(void) {
    const uint16_t one = 1;
    return *(const char *)&one == 0;
}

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
    bool floats = is_float_type(header->wanted), booleans = length == 3 && strncmp(type, "|b1", 3) == 0;
    if (booleans && (header->wanted == TYPE_BOOL || header->wanted == TYPE_UINT8)) type = "|u1";
    if (length != 3 || !strchr(type[2] == '1' ? "<>=|" : "<>=", type[0]) || !strchr(floats ? "f" : "iu", type[1]) ||
        !strchr(floats ? "248" : "1248", type[2]))
        return REFUSE(error, "holds elements of type '%.*s'; %s it as %s, with astype(numpy.%s)", length, type,
                      floats ? "save" : "quantise it, and save", type_name(header->wanted), type_name(header->wanted));
    header->stored = (struct stored_type){type[1], type[2] - '0'};
    header->big_endian = type[0] == '=' ? is_big_endian() : type[0] == '>';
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

static bool parse_dictionary(const char *dictionary, struct npy_header *header, convgen_error *error) {
    const char *order = find_value(dictionary, "fortran_order");
    header->fortran_order = *order == 'T';
    return (*order == 'T' || *order == 'F' || REFUSE(error, "the .npy header is damaged")) &&
           parse_type(find_value(dictionary, "descr"), header, error) &&
           parse_shape(find_value(dictionary, "shape"), &header->shape, error);
}

static bool read_header_length(FILE *stream, size_t *length, convgen_error *error) {
    char start[LENGTH_OFFSET + 4] = "";
    if (fread(start, 1, LENGTH_OFFSET, stream) < LENGTH_OFFSET && ferror(stream))
        return REFUSE(error, "cannot read: %s", strerror(errno));
    if (memcmp(start, "\x93NUMPY", MAGIC_BYTES) != 0)
        return REFUSE(error, "not a .npy file%s; write one with numpy.save",
                      memcmp(start, "PK", 2) == 0 ? ", but an archive such as .npz or .pt" : "");
    int version = (unsigned char)start[MAGIC_BYTES], bytes = version == 1 ? 2 : 4;
    if (version < 1 || version > 3) return REFUSE(error, "unknown .npy version %d; 1 to 3 are known", version);
    if (fread(start + LENGTH_OFFSET, (size_t)bytes, 1, stream) != 1)
        return REFUSE(error, "the file ends inside its header");
    *length = (size_t)load_unsigned(start + LENGTH_OFFSET, bytes, false);
    return *length <= MAX_HEADER_BYTES ||
           REFUSE(error, "the .npy header claims %zu bytes; the most is %d", *length, MAX_HEADER_BYTES);
}

static bool read_header(FILE *stream, struct npy_header *header, convgen_error *error) {
    struct text dictionary = {0};
    size_t length = 0;
    bool ok = read_header_length(stream, &length, error) && read_bytes(stream, length, &dictionary, error) &&
              (dictionary.length == length || REFUSE(error, "the file ends inside its header")) &&
              parse_dictionary(text_string(&dictionary), header, error);
    text_free(&dictionary);
    return ok;
}

/* The header is not trusted for how much memory to take, nor the file for how much to read. */
static bool read_data(FILE *stream, const struct npy_header *header, struct text *data, convgen_error *error) {
    int64_t needed = shape_count(&header->shape) * header->stored.bytes, left = bytes_left(stream);
    if (left < 0 || left == needed) {
        if (!read_bytes(stream, (size_t)needed, data, error)) return false;
        left = fgetc(stream) == EOF ? (int64_t)data->length : -1;
    }
    return left == needed ||
           REFUSE(error, "shape %s needs %" PRId64 " bytes of data, but the file has %s",
                  shape_phrase(&header->shape).text, needed, left < 0 ? "more" : phrase("%" PRId64, left).text);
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

static bool store_float(struct tensor *tensor, int64_t index, double value, convgen_error *error) {
    set_element(tensor->values, tensor->type, index, value);
    return !isfinite(value) || isfinite(element_at(tensor->values, tensor->type, index)) ||
           REFUSE(error, "value %" PRId64 " is too large for %s", index, type_name(tensor->type));
}

/* It goes by the bits, since a double cannot hold every 64-bit integer. */
static bool store_integer(struct tensor *tensor, int64_t index, struct stored_type stored, uint64_t bits,
                          convgen_error *error) {
    enum type type = tensor->type;
    double value = stored_value(stored, bits);
    bool keeps_type = stored.bytes == 8 && type == (stored.kind == 'i' ? TYPE_INT64 : TYPE_UINT64);
    if (!keeps_type && !fits_type(type, value))
        return REFUSE(error, "value %" PRId64 " is %.0f, but the layer takes %s: from %" PRId32 " to %" PRId32, index,
                      value, type_name(type), type_least(type), type_most(type));
    set_integer_element(tensor->values, type, index, stored.bytes == 8 ? (int64_t)bits : (int64_t)value);
    return true;
}

static bool convert_data(const struct npy_header *header, const char *data, struct tensor *tensor,
                         convgen_error *error) {
    int64_t count = shape_count(&header->shape);
    int bytes = header->stored.bytes;
    *tensor = (struct tensor){header->shape, header->wanted, calloc((size_t)count, (size_t)type_bytes(header->wanted))};
    if (!tensor->values) return OUT_OF_MEMORY(error);
    for (int64_t i = 0; i < count; i++) {
        uint64_t bits = load_unsigned(data + file_index(header, i) * bytes, bytes, header->big_endian);
        if (header->stored.kind == 'f' ? !store_float(tensor, i, stored_value(header->stored, bits), error)
                                       : !store_integer(tensor, i, header->stored, bits, error))
            return false;
    }
    return true;
}

bool load_npy(const char *path, enum type type, struct tensor *tensor, convgen_error *error) {
    struct npy_header header = {.wanted = type};
    struct text data = {0};
    FILE *stream = open_to_read(path, error);
    bool ok = stream && read_header(stream, &header, error) && read_data(stream, &header, &data, error) &&
              convert_data(&header, data.bytes, tensor, error);
    if (!ok) error_locate(error, path);
    if (stream) (void)fclose(stream);
    text_free(&data);
    return ok;
}

void print_npy(struct text *file, const struct tensor *tensor) {
    enum { PREFIX_BYTES = 10, ALIGNMENT = 64 };
    int bytes = type_bytes(tensor->type);
    const char *order = bytes == 1 ? "|" : is_big_endian() ? ">" : "<";
    struct phrase dictionary =
        phrase("{'descr': '%s%c%d', 'fortran_order': False, 'shape': (%s%s), }", order, type_name(tensor->type)[0],
               bytes, shape_join(&tensor->shape, ", ").text, tensor->shape.rank ? "," : "");
    int length = (int)round_up(PREFIX_BYTES + (int64_t)strlen(dictionary.text) + 1, ALIGNMENT) - PREFIX_BYTES;
    const char version_and_length[] = {1, 0, (char)(length & 0xFF), (char)(length >> 8)};
    text_add(file, "\x93NUMPY");
    text_add_bytes(file, version_and_length, sizeof version_and_length);
    text_printf(file, "%-*s\n", length - 1, dictionary.text);
    text_add_bytes(file, tensor->values, (size_t)(shape_count(&tensor->shape) * bytes));
}

void mark_npy(struct text *file) {
    char *end = file->failed ? NULL : strstr(file->bytes + LENGTH_OFFSET + 2, " }");
    if (!end) return;
    end[0] = '}';
    end[1] = ' ';
}
