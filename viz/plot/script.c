#include "viz/plot/script.h"

#include "sim/words.h"

#include <math.h>
#include <string.h>

enum { LONGEST_TITLE = 90 };

// Okabe and Ito's colours for colour-blind readers. Shapes differ too.
static const char *const colours[] = {"#0072B2", "#D55E00", "#009E73", "#CC79A7",
                                      "#E69F00", "#56B4E9", "#000000", "#999999"};
static const int shapes[] = {7, 5, 9, 13, 11, 6, 4, 8, 12};

const char *script_terminal(const char *path) {
    static const char *const terminals[][2] = {
        {"svg", "svg size 900,520 dynamic font 'sans-serif,14' background 'white'"},
        {"png", "pngcairo size 900,520 font 'sans,11'"},
        {"pdf", "pdfcairo size 9in,5.2in font 'sans,15'"},
    };
    const char *dot = strrchr(path, '.');
    for (size_t i = 0; dot && i < G_N_ELEMENTS(terminals); i++)
        if (names_match(dot + 1, terminals[i][0]))
            return terminals[i][1];
    return NULL;
}

// Every byte is written as an octal escape, so gnuplot never reads one as a quote, a backtick or a
// macro. A tick's label is a format, in which % must be doubled.
static void write_text(FILE *script, const char *text, int longest, bool is_format) {
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    g_autoptr(GString) shown = g_string_new(NULL);
    const char *at = valid;
    for (int count = 0; *at && count < longest; count++, at = g_utf8_next_char(at)) {
        gunichar letter = g_utf8_get_char(at);
        g_string_append_unichar(shown, g_unichar_isprint(letter) ? letter : ' ');
        if (letter == '%' && is_format)
            g_string_append_c(shown, '%');
        // The terminals would read "&#x41;" and "\U+0041" as letters.
        if ((letter == '&' && at[1] == '#') || (letter == '\\' && at[1] == 'U'))
            g_string_append(shown, "\u200b");
    }
    g_string_append(shown, *at ? "..." : "");
    fputc('"', script);
    for (size_t i = 0; i < shown->len; i++)
        fprintf(script, "\\%03o", (guchar)shown->str[i]);
    fputc('"', script);
}

static void write_setting(FILE *script, const char *setting, const char *text, int longest) {
    fprintf(script, "set %s ", setting);
    write_text(script, text, longest, false);
    fputc('\n', script);
}

static void write_axis(FILE *script, char name, const Axis *axis) {
    write_setting(script, name == 'x' ? "xlabel" : "ylabel", axis->label, LONGEST_TITLE);
    if (axis->scale == SCALE_LOG)
        fprintf(script, "set logscale %c\n", name);
    if (!isnan(axis->low))
        fprintf(script, "set %crange [%.17e:]\n", name, axis->low);
    if (!isnan(axis->high))
        fprintf(script, "set %crange [:%.17e]\n", name, axis->high);
    for (int i = 0; i < axis->tick_count; i++)
        fprintf(script, "set %ctics %s(%.17e)\n", name, i ? "add " : "", axis->ticks[i]);
}

static void write_categories(FILE *script, const GPtrArray *categories) {
    glong longest = 0;
    for (guint i = 0; i < categories->len; i++) {
        fprintf(script, "set xtics %s(", i ? "add " : "");
        write_text(script, categories->pdata[i], CHART_LONGEST_NAME, true);
        fprintf(script, " %u)\n", i);
        longest = MAX(longest, g_utf8_strlen(categories->pdata[i], -1));
    }
    if (categories->len)
        fprintf(script, "set grid noxtics\nset xtics scale 0%s\n",
                longest * categories->len > 70 ? " rotate by 40 right" : "");
}

static double bar_width(const Chart *chart) {
    return chart->style == CHART_BARS ? 0.8 / chart->curves->len : 0;
}

// The bars of a group stand side by side.
static double shift_of(const Chart *chart, guint curve) {
    return (curve - (chart->curves->len - 1) / 2.0) * bar_width(chart);
}

static void write_spots(FILE *script, const char *block, guint index, const GArray *spots,
                        double shift) {
    fprintf(script, "$%s%u << END\n", block, index);
    for (guint i = 0; i < spots->len; i++)
        fprintf(script, "%.17g %.17g\n", spot_at(spots, i)->x + shift, spot_at(spots, i)->y);
    fputs("END\n", script);
}

// The text goes above the ring, and towards its left if there is room.
static void write_marks(FILE *script, const GArray *spots, double shift, const Axis *x) {
    for (guint i = 0; i < spots->len; i++) {
        const Spot *spot = spot_at(spots, i);
        if (!*spot->mark)
            continue;
        fputs("set label ", script);
        write_text(script, spot->mark, CHART_LONGEST_NAME, false);
        fprintf(script, " at %.17e,%.17e %s front point pt 6 ps 2.2 lc 'black' offset 0,0.9\n",
                spot->x + shift, spot->y, axis_share(x, spot->x) < 0.2 ? "left" : "right");
    }
}

static void write_title(FILE *script, const char *title) {
    fputs(" title ", script);
    write_text(script, title, CHART_LONGEST_NAME, false);
    fputs(", ", script);
}

// A line with no spots of its own is a bound or an edge: it is grey, and named in the legend.
static void write_plot(FILE *script, const Chart *chart) {
    static const char *const styles[] = {
        [CHART_LINES] = "linespoints lw 2", [CHART_POINTS] = "points", [CHART_BARS] = "boxes"};
    bool has_paired_line = false;
    guint coloured = 0, grey = 0;
    fputs("plot ", script);
    for (guint i = 0; i < chart->curves->len; i++) {
        const Curve *curve = chart_curve(chart, i);
        const char *colour = colours[coloured % G_N_ELEMENTS(colours)];
        if (curve->line->len && !curve->spots->len) {
            fprintf(script, "$line%u with lines lw 1.5 dt %u lc '#444444'", i, grey++ % 5 + 1);
            write_title(script, curve->name);
        } else if (curve->line->len) {
            fprintf(script, "$line%u with lines lw 1.5 dt 2 lc '%s' notitle, ", i, colour);
            has_paired_line = true;
        }
        if (!curve->spots->len)
            continue;
        fprintf(script, "$spots%u with %s lc '%s'", i, styles[chart->style], colour);
        if (chart->style != CHART_BARS)
            fprintf(script, " pt %d ps %g", shapes[coloured % G_N_ELEMENTS(shapes)],
                    chart->style == CHART_POINTS ? 1.3 : 1);
        write_title(script, curve->name);
        coloured++;
    }
    if (has_paired_line) {
        fputs("keyentry with lines lw 1.5 dt 2 lc '#444444'", script);
        write_title(script, chart->line_name);
    }
    fputc('\n', script);
}

void script_write(FILE *script, const char *terminal, const Chart *chart,
                  const PlotOptions *options) {
    fprintf(script, "set encoding utf8\nset terminal %s noenhanced\n", terminal);
    fputs("set border 3\nset tics nomirror out\nset format '" TICK_FORMAT "'\n"
          "set dashtype 2 (8,4)\nset dashtype 3 (2,4)\n"
          "set grid lt 1 lc '#e4e4e4'\nset style fill solid noborder\n"
          "set key outside right top Left reverse samplen 2.5 spacing 1.3\n",
          script);
    if (options->title)
        write_setting(script, "title", options->title, LONGEST_TITLE);
    if (*chart->legend_title)
        write_setting(script, "key title", chart->legend_title, CHART_LONGEST_NAME);
    write_axis(script, 'x', &options->x);
    write_axis(script, 'y', &options->y);
    write_categories(script, chart->categories);
    if (chart->style == CHART_BARS)
        fprintf(script, "set boxwidth %g absolute\n", 0.92 * bar_width(chart));
    for (guint i = 0; i < chart->curves->len; i++) {
        const Curve *curve = chart_curve(chart, i);
        write_spots(script, "spots", i, curve->spots, shift_of(chart, i));
        write_spots(script, "line", i, curve->line, 0);
        write_marks(script, curve->spots, shift_of(chart, i), &options->x);
    }
    write_plot(script, chart);
}
