/* A layer for another framework: as a spec under its rules, and as one of its ops with whatever must go around that. */
#ifndef CONVGEN_TOOLS_TRANSLATE_RECIPE_H
#define CONVGEN_TOOLS_TRANSLATE_RECIPE_H

#include "front/resolve/resolve.h"

/* The layers share the source's memory, and are not freed. */
struct recipe {
    const struct layer *source;
    const struct geometry *geometry; /* the source's */
    struct layer whole;              /* the same layer, in the framework's layouts and words */
    struct layer op;                 /* what the framework's own op is given */
    struct geometry op_geometry;

    bool spreads_kernel; /* zeros between the taps stand in for dilation */
    bool merges_groups;  /* zeros between the groups stand in for them */
    bool stacks_taps;    /* a slice for each tap stands in for a pool that the framework lacks */
    bool pads;           /* before the op, by these: */
    int64_t before[MAX_SPATIAL_AXES], after[MAX_SPATIAL_AXES];
    bool divides; /* by the same average of ones, since the op would count all of that padding */
    bool crops;   /* after the op, to the geometry's `before` and `output` */
};

bool make_recipe(const struct layer *layer, const struct geometry *geometry, enum framework framework,
                 struct recipe *recipe, convgen_error *error);

/* These are NumPy's `transpose`, from the source's order to that of `to`. */
struct shape tensor_permutation(const struct layer *source, const struct layer *to);
struct shape weights_permutation(const struct layer *source, const struct layer *to);
bool keeps_order(const struct shape *permutation);

/* Python that takes x, w and b as the source does, and gives y in the framework's layout. */
struct text recipe_python(const struct recipe *recipe);

#endif
