/* The constants of the cost model for floats, which are fitted to each kind of CPU. The unit of time, a *cycle*, is
 * that of two multiply-adds on whole vectors. Only the order of two estimates matters, so a constant may stray far from
 * what its name would measure. */
#ifndef CONVGEN_TARGET_COSTS_H
#define CONVGEN_TARGET_COSTS_H

/* A macro, so that tests/bench/fit.c can also go through them and print their names. */
#define EACH_COST(X)                                                                                                   \
    X(overlap)         /* the share of the lesser of two equal limits that adds to the greater */                      \
    X(latency)         /* of a multiply-add */                                                                         \
    X(window)          /* the terms within which one tile runs side by side with the next */                           \
    X(load)            /* cycles for one */                                                                            \
    X(aligned_load)    /* further loads for each cache line of a vector that starts on one */                          \
    X(unaligned_load)  /* and of one that may not */                                                                   \
    X(issue)           /* cycles for any instruction */                                                                \
    X(shuffle)         /* as a share of a multiply-add */                                                              \
    X(loop)            /* instructions for each trip */                                                                \
    X(row)             /* cycles for each row of a tile's taps */                                                      \
    X(call)            /* cycles */                                                                                    \
    X(span)            /* cycles to start one */                                                                       \
    X(dots)            /* the factor on multiply-adds whose operands are both loaded whole */                          \
    X(store)           /* cycles for a whole vector */                                                                 \
    X(partial_store)   /* for part of one */                                                                           \
    X(lane_store)      /* for each lane that is stored alone */                                                        \
    X(lane_sum)        /* for adding up a vector's lanes */                                                            \
    X(pair_sum)        /* for adding up its pairs, and storing those */                                                \
    X(shared_line)     /* for a store into a line that other blocks write too */                                       \
    X(l2_rate)         /* bytes for each cycle, of inputs */                                                           \
    X(l2_weights_rate) /* the same of weights */                                                                       \
    X(l3_rate)         /* in any order */                                                                              \
    X(stream_rate)     /* from L3, front to back */                                                                    \
    X(weights_share)   /* of L1, that weights can count on */                                                          \
    X(aliasing)        /* the factor on the traffic of planes that compete for the same sets */                        \
    X(far_aliasing)    /* the share that is added where they are whole pages apart, and far too many */                \
    X(exposure)        /* the share of the traffic of planes that nothing hides */                                     \
    X(plane_stream)    /* the share of time that each plane past the fourth adds */                                    \
    X(pixel_stream)    /* and each pixel past the sixteenth, whose channels are a stream of their own */               \
    X(pool_tile)       /* cycles times the square of a pool's sums, which gain nothing from a large tile */            \
    X(near_jump)       /* cycles for a short run of channels that is read from L2 */                                   \
    X(far_jump)        /* and from beyond */                                                                           \
    X(page_jump)       /* further cycles if each run is on another page, where the CPU does not fetch ahead */         \
    X(near_store_jump) /* the same for one that is written */                                                          \
    X(far_store_jump)                                                                                                  \
    X(tensor_byte)      /* cycles for each byte of tensors that do not stay in L2 */                                   \
    X(stage_line)       /* cycles to start a line of the stage */                                                      \
    X(stage_store)      /* for each vector of it */                                                                    \
    X(stage_miss)       /* the share of an input's misses that show while it is staged */                              \
    X(transpose)        /* cycles for four floats */                                                                   \
    X(code)             /* the share of time that the whole budget of code is worth */                                 \
    X(product)          /* the factor on the steps of Winograd's products */                                           \
    X(product_load)     /* cycles for one of their loads */                                                            \
    X(product_issue)    /* and for any of their instructions */                                                        \
    X(product_l1_share) /* that their data can count on */                                                             \
    X(product_l2_share)                                                                                                \
    X(product_l2_rate) /* bytes for each cycle */                                                                      \
    X(product_l3_rate)                                                                                                 \
    X(product_stream_rate)                                                                                             \
    X(memory_rate)                                                                                                     \
    X(gather_rate)  /* of the input's transform, counting each byte once */                                            \
    X(scatter_rate) /* of the output's */                                                                              \
    X(transpose_rate)                                                                                                  \
    X(pass_call)   /* cycles to start one of those */                                                                  \
    X(output_miss) /* cycles for the first of a run of channels in a large output */                                   \
    X(plane_miss)  /* and for the first of a run of pixels */

#define COST_FIELD(name) double name;
struct costs {
    EACH_COST(COST_FIELD)
};

/* By the CPUs that they were fitted on, and the bits of a vector. */
extern const struct costs zen3_256_costs, zen4_512_costs, skylake_512_costs, mixed_512_costs;

#endif
