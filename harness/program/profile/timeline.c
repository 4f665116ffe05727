/* HBW use over time, as an SVG chart. */
#include "harness/base/number.h"
#include "harness/program/profile/digest.h"

#include <math.h>

enum { WIDTH = 1000, HEIGHT = 300, LEFT = 80, RIGHT = 975, TOP = 28, BOTTOM = 268, TICKS = 5 };

struct chart {
    struct text *out;
    const struct node_report *node;
    double seconds; /* The ends of the axes. */
    double bytes;
    bool shows_capacity;
};

static double x_of(const struct chart *chart, double seconds)
{
    return LEFT + (RIGHT - LEFT) * fmin(seconds / chart->seconds, 1);
}

static double y_of(const struct chart *chart, double bytes)
{
    return BOTTOM - (BOTTOM - TOP) * fmin(bytes / chart->bytes, 1);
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
        double y = y_of(chart, tick * byte_step);

        add_line(chart, "grid", LEFT, y, RIGHT, y);
        text_printf(chart->out,
                    "<text x=\"%d\" y=\"%.1f\" dy=\"4\" text-anchor=\"end\">%s</text>\n", LEFT - 8,
                    y, tick == 0 ? "0" : size_text((size_t)(tick * byte_step)).text);
    }
    for (int tick = 0; tick * time_step <= chart->seconds; tick++)
        text_printf(chart->out, "<text x=\"%.1f\" y=\"%d\" text-anchor=\"middle\">%g %s</text>\n",
                    x_of(chart, tick * time_step), BOTTOM + 20,
                    tick * time_step * (in_milliseconds ? 1000 : 1), in_milliseconds ? "ms" : "s");
}

/* Where a sample stops holding: no nearer than can be seen, so that no peak is lost. */
static double end_of_sample(const struct chart *chart, size_t index)
{
    const struct node_report *node = chart->node;
    double next =
        index + 1 < node->sample_count ? node->timeline[index + 1].seconds : chart->seconds;

    return fmax(x_of(chart, next), x_of(chart, node->timeline[index].seconds) + 2);
}

static void add_area(const struct chart *chart, bool of_wanted)
{
    text_printf(chart->out, "<path class=\"%s\" d=\"", of_wanted ? "wanted" : "in-use");
    for (size_t i = 0; i < chart->node->sample_count; i++) {
        const struct sample_report *sample = &chart->node->timeline[i];

        if (!of_wanted || sample->wanted > sample->in_use)
            text_printf(chart->out, "M%.1f %dV%.1fH%.1fV%dZ", x_of(chart, sample->seconds), BOTTOM,
                        y_of(chart, (double)(of_wanted ? sample->wanted : sample->in_use)),
                        end_of_sample(chart, i), BOTTOM);
    }
    text_add(chart->out, "\"/>\n");
}

static void add_marks(const struct chart *chart)
{
    const struct node_report *node = chart->node;

    if (chart->shows_capacity) {
        double y = y_of(chart, (double)node->capacity);

        add_line(chart, "capacity", LEFT, y, RIGHT, y);
        text_printf(chart->out, "<text class=\"label\" x=\"%d\" y=\"%.1f\">capacity %s</text>\n",
                    LEFT + 6, y - 7, size_text(node->capacity).text);
    }
    if (node->exhaustion != NULL) {
        double x = x_of(chart, node->exhaustion->seconds);

        add_line(chart, "ran-out", x, TOP - 6, x, BOTTOM);
        text_printf(
            chart->out,
            "<text class=\"label\" x=\"%.1f\" y=\"%d\" text-anchor=\"middle\">ran out</text>\n", x,
            TOP - 12);
    }
}

/* The browser shows a title when the pointer rests on its strip. */
static void add_readings(const struct chart *chart)
{
    for (size_t i = 0; i < chart->node->sample_count; i++) {
        const struct sample_report *sample = &chart->node->timeline[i];

        text_printf(chart->out,
                    "<path class=\"reading\" d=\"M%.1f %dV%dH%.1fV%dZ\">"
                    "<title>%.4f s: %s in HBW, %s wanted</title></path>\n",
                    x_of(chart, sample->seconds), BOTTOM, TOP, end_of_sample(chart, i), BOTTOM,
                    sample->seconds, size_text(sample->in_use).text,
                    size_text(sample->wanted).text);
    }
}

void run_report_write_timeline(struct text *out, const struct node_report *node)
{
    enum { FARTHEST_CAPACITY = 8, LONGEST_SECONDS = 1000000000 };
    double most = fmax((double)node->enough, (double)KIB);
    struct chart chart = {
        .out = out,
        .node = node,
        .seconds = fmin(fmax(node->seconds, 1e-3), LONGEST_SECONDS),
        .shows_capacity = node->capacity > 0 && (double)node->capacity <= most * FARTHEST_CAPACITY,
    };

    chart.bytes = fmin(1.08 * fmax(most, chart.shows_capacity ? (double)node->capacity : 0),
                       (double)INT64_MAX);
    text_printf(out,
                "<figure><svg viewBox=\"0 0 %d %d\" role=\"img\" "
                "aria-label=\"Timeline of HBW use, with a peak of %s\">\n",
                WIDTH, HEIGHT, size_text(node->peak).text);
    add_axes(&chart);
    add_area(&chart, true);
    add_area(&chart, false);
    add_marks(&chart);
    add_readings(&chart);
    text_add(out, "</svg>\n<figcaption class=\"legend\"><span><i class=\"in-use\"></i>in HBW</span>"
                  "<span><i class=\"wanted\"></i>wanted in HBW, but spilled, fell back or found no "
                  "room</span></figcaption></figure>\n");
}
