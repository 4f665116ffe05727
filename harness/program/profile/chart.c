#include "harness/program/profile/chart.h"

#include "harness/base/escape.h"
#include "harness/base/number.h"

#include <math.h>

enum { WIDTH = 1000, HEIGHT = 300, TICKS = 5 };

double chart_x(const struct chart *chart, double seconds)
{
    return CHART_LEFT + (CHART_RIGHT - CHART_LEFT) * fmin(seconds / chart->seconds, 1);
}

double chart_y(const struct chart *chart, double bytes)
{
    return CHART_BOTTOM - (CHART_BOTTOM - CHART_TOP) * fmin(bytes / chart->bytes, 1);
}

/* 1, 2 or 5 times a power of ten. */
static double round_step(double least)
{
    double power = pow(10, floor(log10(least)));

    return power * (least <= power ? 1 : least <= 2 * power ? 2 : least <= 5 * power ? 5 : 10);
}

static void add_line(const struct chart *chart, const char *class, double x1, double y1, double x2,
                     double y2)
{
    text_printf(chart->out, "<path class=\"%s\" d=\"M%.1f %.1fL%.1f %.1f\"/>\n", class, x1, y1, x2,
                y2);
}

static void add_axes(const struct chart *chart)
{
    double byte_step = exp2(ceil(log2(chart->bytes / TICKS)));
    double time_step = round_step(chart->seconds / (TICKS + 2));
    bool in_milliseconds = chart->seconds < 1;

    for (int tick = 0; tick * byte_step <= chart->bytes; tick++) {
        double y = chart_y(chart, tick * byte_step);

        add_line(chart, "grid", CHART_LEFT, y, CHART_RIGHT, y);
        text_printf(
            chart->out, "<text x=\"%d\" y=\"%.1f\" dy=\"4\" text-anchor=\"end\">%s</text>\n",
            CHART_LEFT - 8, y, tick == 0 ? "0" : size_text((size_t)(tick * byte_step)).text);
    }
    for (int tick = 0; tick * time_step <= chart->seconds; tick++)
        text_printf(chart->out, "<text x=\"%.1f\" y=\"%d\" text-anchor=\"middle\">%g %s</text>\n",
                    chart_x(chart, tick * time_step), CHART_BOTTOM + 20,
                    tick * time_step * (in_milliseconds ? 1000 : 1), in_milliseconds ? "ms" : "s");
}

struct chart chart_begin(struct text *out, const char *description, double seconds, uint64_t most,
                         uint64_t capacity)
{
    enum { FARTHEST_CAPACITY = 8, LONGEST_SECONDS = 1000000000 };
    double top = fmax((double)most, (double)KIB);

    if ((double)capacity <= top * FARTHEST_CAPACITY)
        top = fmax(top, (double)capacity);

    const struct chart chart = { .out = out,
                                 .seconds = fmin(fmax(seconds, 1e-3), LONGEST_SECONDS),
                                 .bytes = fmin(1.08 * top, (double)INT64_MAX) };
    text_printf(out, "<figure><svg viewBox=\"0 0 %d %d\" role=\"img\" aria-label=\"%s\">\n", WIDTH,
                HEIGHT, description);
    add_axes(&chart);
    return chart;
}

void chart_mark_level(const struct chart *chart, const char *label, uint64_t bytes)
{
    const double y = chart_y(chart, (double)bytes);

    if (bytes == 0 || (double)bytes > chart->bytes)
        return;
    add_line(chart, "capacity", CHART_LEFT, y, CHART_RIGHT, y);
    text_printf(chart->out, "<text class=\"label\" x=\"%d\" y=\"%.1f\">%s %s</text>\n",
                CHART_LEFT + 6, y - 7, label, size_text(bytes).text);
}

void chart_mark_time(const struct chart *chart, const char *label, double seconds)
{
    enum { HALF_A_LABEL = 55 };
    const double x = chart_x(chart, seconds);

    add_line(chart, "ran-out", x, CHART_TOP - 6, x, CHART_BOTTOM);
    text_printf(chart->out,
                "<text class=\"label\" x=\"%.1f\" y=\"%d\" text-anchor=\"middle\">%s</text>\n",
                fmin(x, WIDTH - HALF_A_LABEL), CHART_TOP - 12, label);
}

void chart_add_reading(const struct chart *chart, const char *class, double left, double right,
                       const char *text)
{
    text_printf(chart->out, "<path class=\"%s\" d=\"M%.1f %dV%dH%.1fV%dZ\"><title>", class, left,
                CHART_BOTTOM, CHART_TOP, right, CHART_BOTTOM);
    text_add_markup(chart->out, text);
    text_add(chart->out, "</title></path>\n");
}
