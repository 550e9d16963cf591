/* The choice between vector code and its portable twin. */
#ifndef WEIR_PRIVATE_CPU_H
#define WEIR_PRIVATE_CPU_H

#include <weir/base.h>

WEIR_BEGIN_DECLS

/* False on a processor without AVX2 or BMI2, and wherever the environment has WEIR_SIMD=off. */
bool weir_use_avx2(void);

WEIR_END_DECLS

#endif
