/* The use of all HBW nodes over time, beside what was wanted of them. */
#include "harness/base/memory.h"
#include "harness/base/number.h"
#include "harness/program/profile/chart.h"
#include "harness/program/profile/digest.h"

#include <math.h>

/* Where a sample stops holding: no nearer than can be seen, so that no peak is lost. */
static double end_of_sample(const struct chart *chart, const struct node_report *node, size_t index)
{
    double next =
        index + 1 < node->sample_count ? node->timeline[index + 1].seconds : chart->seconds;

    return fmax(chart_x(chart, next), chart_x(chart, node->timeline[index].seconds) + 2);
}

static void add_area(const struct chart *chart, const struct node_report *node, bool of_wanted)
{
    text_printf(chart->out, "<path class=\"%s\" d=\"", of_wanted ? "wanted" : "in-use");
    for (size_t i = 0; i < node->sample_count; i++) {
        const struct sample_report *sample = &node->timeline[i];

        if (!of_wanted || sample->wanted > sample->in_use)
            text_printf(chart->out, "M%.1f %dV%.1fH%.1fV%dZ", chart_x(chart, sample->seconds),
                        CHART_BOTTOM,
                        chart_y(chart, (double)(of_wanted ? sample->wanted : sample->in_use)),
                        end_of_sample(chart, node, i), CHART_BOTTOM);
    }
    text_add(chart->out, "\"/>\n");
}

static void add_readings(const struct chart *chart, const struct node_report *node)
{
    for (size_t i = 0; i < node->sample_count; i++) {
        const struct sample_report *sample = &node->timeline[i];
        AUTO_FREE char *text =
            format_string("%.4f s: %s in HBW, %s wanted", sample->seconds,
                          size_text(sample->in_use).text, size_text(sample->wanted).text);

        chart_add_reading(chart, "reading", chart_x(chart, sample->seconds),
                          end_of_sample(chart, node, i), text);
    }
}

void run_report_write_timeline(struct text *out, const struct node_report *node)
{
    AUTO_FREE char *description =
        format_string("Timeline of HBW use, with a peak of %s", size_text(node->peak).text);
    const struct chart chart =
        chart_begin(out, description, node->seconds, node->enough, node->capacity);

    add_area(&chart, node, true);
    add_area(&chart, node, false);
    if (node->exhaustion != NULL)
        chart_mark_time(&chart, "ran out", node->exhaustion->seconds);
    chart_mark_level(&chart, node->memory_count > 1 ? "all nodes:" : "capacity", node->capacity);
    add_readings(&chart, node);
    text_add(out, "</svg>\n<figcaption class=\"legend\"><span><i class=\"in-use\"></i>in HBW</span>"
                  "<span><i class=\"wanted\"></i>wanted in HBW, but spilled, fell back or found no "
                  "room</span></figcaption></figure>\n");
}
