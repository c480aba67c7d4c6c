/* Finds the constants and the packed weights that several steps have in common, so that each is stored once. Layers
 * with the same weights may still need them packed differently: for another bias, scale or schedule. */
#include "base/string_set.h"
#include "kernel/packing_key.h"
#include "program/program.h"

#include <stdlib.h>

/* Such further packings may take so many bytes in all, and so many for each byte of the first ones. */
enum { REPACKING_BYTES = 256 << 20, REPACKING_FACTOR = 8 };

struct repeats {
    struct program *program;
    struct string_set keys;
    int *stores;     /* the first store with each key */
    bool *is_packed; /* for each shared tensor */
    int64_t first_bytes, further_bytes;
};

/* Equal keys mean equal contents. It is empty for a store that can have no equal. */
static struct text key_of(const struct program *program, const struct store *store) {
    const struct network *network = program->network;
    struct text key = {0};
    if (store->kind == STORE_CONSTANT) text_printf(&key, "constant %p", network->values[store->index].constant);
    if (store->kind != STORE_WEIGHTS) return key;
    const struct kernel *kernel = program->steps[store->index].kernel;
    if (network->tensors[kernel->weights].users == 1) return key;
    text_printf(&key, "weights %d", kernel->weights);
    add_packing_key(&key, &kernel->schedule, kernel->layer->bias.values);
    return key;
}

/* False if memory runs out. */
static bool find_original(struct repeats *repeats, int index) {
    struct store *store = &repeats->program->stores[index];
    struct text key = key_of(repeats->program, store);
    if (key.length == 0) return !key.failed;
    int known = key.failed ? NOT_LISTED : string_set_find(&repeats->keys, &key);
    if (known == NOT_LISTED) {
        repeats->stores[repeats->keys.count] = index;
        return string_set_add(&repeats->keys, &key);
    }
    store->original = repeats->stores[known];
    text_free(&key);
    return true;
}

static void count_packing(struct repeats *repeats, const struct store *store) {
    if (store->kind != STORE_WEIGHTS || store->original != NO_STORE) return;
    bool *is_packed = &repeats->is_packed[repeats->program->steps[store->index].kernel->weights];
    *(*is_packed ? &repeats->further_bytes : &repeats->first_bytes) += store->bytes;
    *is_packed = true;
}

bool find_repeated_stores(struct program *program, convgen_error *error) {
    struct repeats repeats = {program, .stores = calloc((size_t)program->store_count, sizeof(int)),
                              .is_packed = calloc((size_t)program->network->tensor_count + 1, sizeof(bool))};
    bool ok = repeats.stores && repeats.is_packed;
    for (int i = 0; ok && i < program->store_count; i++) {
        ok = find_original(&repeats, i);
        count_packing(&repeats, &program->stores[i]);
    }
    string_set_free(&repeats.keys);
    free(repeats.stores);
    free(repeats.is_packed);
    if (!ok) return OUT_OF_MEMORY(error);
    return repeats.further_bytes <= REPACKING_BYTES + REPACKING_FACTOR * repeats.first_bytes ||
           REFUSE(error,
                  "layers that share their weights differ in bias, scale or schedule, so that %d MB would be stored "
                  "again; the limit is %d MB and %d times the other weights",
                  (int)(repeats.further_bytes >> 20), REPACKING_BYTES >> 20, REPACKING_FACTOR);
}
