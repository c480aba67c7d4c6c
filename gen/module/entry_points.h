/* The entry points that each path of --target auto has, as a list. */
#ifndef CONVGEN_MODULE_ENTRY_POINTS_H
#define CONVGEN_MODULE_ENTRY_POINTS_H

#include "module/writer.h"

enum { MAX_ENTRY_POINTS = 8 };

/* Its parameters and arguments are templates. */
struct entry_point {
    const char *result, *suffix, *parameters, *arguments;
    enum entry_role { ROLE_COMPUTES, ROLE_PACKS_LAYER, ROLE_UNPACKS_FILE, ROLE_OTHER } role;
};

struct entry_points {
    struct entry_point list[MAX_ENTRY_POINTS];
    int count;
};

struct entry_points list_entry_points(const struct program *program);

/* The holes of the skeleton are those of fill_module(), and `result` and `suffix`; the file's own `parameters`; and a
 * path's, as `path_parameters` and as the arguments that are `passed` for them. */
void fill_entry_point(const struct module_writer *writer, struct text *out, const char *skeleton,
                      const struct entry_point *entry, const struct hole *more);

/* Later declarations and the definitions then have no external linkage either. */
void declare_entry_points_static(struct module_writer *writer);

#endif
