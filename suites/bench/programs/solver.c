/*
 * solver STEPS: a stencil code in the manner of real solvers. It keeps a few fields, and each step
 * allocates its work arrays anew, so the heap shrinks and grows again all the time.
 */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { CELLS = 27000, CORNERS = 8, VALUES = CELLS * CORNERS, WORK_ARRAYS = 6, SWEEPS = 4 };

static void advance(double *field)
{
    double *work[WORK_ARRAYS];

    for (size_t k = 0; k < WORK_ARRAYS; k++)
        if ((work[k] = malloc(VALUES * sizeof(double))) == NULL)
            abort();
#pragma omp parallel for
    for (size_t i = 0; i < VALUES; i++) {
        double value = field[i / CORNERS];

        for (size_t k = 0; k < WORK_ARRAYS; k++) {
            for (int sweep = 0; sweep < SWEEPS; sweep++)
                value = sqrt(value + (double)(i % CORNERS));
            work[k][i] = value;
        }
    }
#pragma omp parallel for
    for (size_t cell = 0; cell < CELLS; cell++)
        for (size_t k = 0; k < WORK_ARRAYS; k++)
            field[cell] = (field[cell] + work[k][cell * CORNERS + k]) / 2;
    for (size_t k = 0; k < WORK_ARRAYS; k++)
        free(work[k]);
}

int main(int argc, char **argv)
{
    static double field[CELLS];
    const long steps = argc == 2 ? strtol(argv[1], NULL, 10) : 0;

    for (long step = 0; step < steps; step++)
        advance(field);
    printf("%g\n", field[CELLS - 1]);
    return steps == 0;
}
