#include <omp.h>
#include <stdint.h>

#ifdef __cplusplus
struct wide {
    alignas(512) int number;
};

/* It knows its own address, so a copy that was moved or never constructed shows. */
struct object {
    const object *self;
    int number;

    object() : self(this), number(0)
    {
    }
    object(const object &other) : self(this), number(other.self == &other ? other.number : -9)
    {
    }
    ~object()
    {
        self = 0;
    }
    void operator=(const object &other)
    {
        number = other.self == &other ? other.number : -9;
    }
};
#pragma omp declare reduction(+ : object : omp_out.number += omp_in.number) initializer(omp_priv = object())
#else
typedef struct {
    _Alignas(512) int number;
} wide;
#endif
