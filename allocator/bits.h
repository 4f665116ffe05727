/* Arithmetic on sizes and addresses. Every unit is a power of two. */
#ifndef ALLOCATOR_BITS_H
#define ALLOCATOR_BITS_H

#include <stdbool.h>
#include <stddef.h>

static inline bool is_power_of_two(size_t number)
{
    return number != 0 && (number & (number - 1)) == 0;
}

static inline size_t round_down(size_t number, size_t unit)
{
    return number & ~(unit - 1);
}

static inline size_t round_up(size_t number, size_t unit)
{
    return round_down(number + unit - 1, unit);
}

static inline size_t larger(size_t one, size_t other)
{
    return one > other ? one : other;
}

static inline size_t smaller(size_t one, size_t other)
{
    return one < other ? one : other;
}

#endif
