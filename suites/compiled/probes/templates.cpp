#include <omp.h>

omp::allocator::default_mem<int> probe;
