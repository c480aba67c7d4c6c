/* What a host that is written in C needs of the stand-in. */
#ifndef CONVGEN_TESTS_CUDA_RUNTIME_API_H
#define CONVGEN_TESTS_CUDA_RUNTIME_API_H

typedef enum { cudaSuccess, cudaErrorInvalidConfiguration = 9 } cudaError_t;
typedef struct CUstream_st *cudaStream_t;

#endif
