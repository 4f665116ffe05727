/* What the page's charts of HBW over time share: axes and marks, as SVG. */
#ifndef HARNESS_PROGRAM_PROFILE_CHART_H
#define HARNESS_PROGRAM_PROFILE_CHART_H

#include "harness/base/text.h"

#include <stdint.h>

enum { CHART_LEFT = 80, CHART_RIGHT = 975, CHART_TOP = 28, CHART_BOTTOM = 268 };

struct chart {
    struct text *out;
    double seconds; /* The ends of the axes. */
    double bytes;
};

/* Opens a figure and its svg. The axis reaches a capacity, unless that is far above `most`. */
struct chart chart_begin(struct text *out, const char *description, double seconds, uint64_t most,
                         uint64_t capacity);

double chart_x(const struct chart *chart, double seconds);
double chart_y(const struct chart *chart, double bytes);

/* Left out if it is 0 or off the chart. */
void chart_mark_level(const struct chart *chart, const char *label, uint64_t bytes);
void chart_mark_time(const struct chart *chart, const char *label, double seconds);

/* A strip whose text the browser shows when the pointer rests on it. */
void chart_add_reading(const struct chart *chart, const char *class, double left, double right,
                       const char *text);

#endif
