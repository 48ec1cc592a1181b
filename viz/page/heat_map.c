#include "viz/page/heat_map.h"

#include "sim/arithmetic.h"

#include <stdbool.h>

// A shade for each tenth, and one more for what is unused.
enum { SHADES = 10, UNUSED = SHADES };

typedef struct {
    double sum;
    int count;
} Cell;

struct HeatMap {
    int place_columns;
    int step; // places along a cell's side
    int columns, rows;
    Cell cells[];
};

HeatMap *heat_map_new(int columns, int rows, int most_cells) {
    int step = (int)divide_up(MAX(columns, rows), most_cells);
    HeatMap sizes = {columns, step, (int)divide_up(columns, step), (int)divide_up(rows, step)};
    HeatMap *map = g_malloc0(sizeof *map + (size_t)(sizes.columns * sizes.rows) * sizeof(Cell));
    *map = sizes;
    return map;
}

void heat_map_free(HeatMap *map) {
    g_free(map);
}

void heat_map_add(HeatMap *map, int place, double share) {
    int column = place % map->place_columns / map->step;
    int row = place / map->place_columns / map->step;
    Cell *cell = &map->cells[row * map->columns + column];
    cell->sum += share;
    cell->count++;
}

static int shade_of(Cell cell) {
    return cell.count ? MIN((int)(SHADES * cell.sum / cell.count), SHADES - 1) : UNUSED;
}

static void add_path(GString *html, int shade, const char *outline) {
    // Any paler could not be told from what is unused.
    static const double palest = 0.19;
    if (shade == UNUSED)
        markup_add(html, "<path class='ts-unused' d='%s'/>\n", outline);
    else
        markup_add(html, "<path class='ts-heat' fill-opacity='%.2f' d='%s'/>\n",
                   palest + (1 - palest) * shade / (SHADES - 1), outline);
}

// One path holds all the cells of a shade, in units of a tenth of a cell, which keeps it short.
void heat_map_draw(const HeatMap *map, GString *html, Box box, int places) {
    markup_add(html, "<g transform='translate(%.1f %.1f) scale(%.4f %.4f)'>\n", box.x, box.y,
               box.width / (10 * map->columns - 1), box.height / (10 * map->rows - 1));
    for (int shade = 0; shade <= UNUSED; shade++) {
        g_autoptr(GString) outline = g_string_new(NULL);
        for (int i = 0; i < map->columns * map->rows; i++) {
            int column = i % map->columns, row = i / map->columns;
            bool exists = (row * map->place_columns + column) * map->step < places;
            if (exists && shade_of(map->cells[i]) == shade)
                g_string_append_printf(outline, "M%d %dh9v9h-9z", 10 * column, 10 * row);
        }
        if (outline->len)
            add_path(html, shade, outline->str);
    }
    markup_add(html, "</g>\n");
}

void heat_map_draw_key(GString *html, Point at) {
    enum { SIDE = 12, SHADES_X = 26, UNUSED_X = SHADES_X + SHADES * SIDE + 56 };
    svg_text(html, "ts-faint", at, ALIGN_START, "0%");
    for (int shade = 0; shade <= UNUSED; shade++) {
        double x = at.x + (shade == UNUSED ? UNUSED_X : SHADES_X + shade * SIDE);
        add_path(html, shade, text_of("M%.0f %.0fh11v11h-11z", x, at.y - SIDE / 2.0).chars);
    }
    svg_text(html, "ts-faint", (Point){at.x + SHADES_X + SHADES * SIDE + 4, at.y}, ALIGN_START,
             "100%");
    svg_text(html, "ts-faint", (Point){at.x + UNUSED_X + SIDE + 4, at.y}, ALIGN_START, "unused");
}

void heat_map_draw_disc(GString *html, Point centre, double radius, double share) {
    Text outline =
        text_of("M%.1f %.1fa%.1f %.1f 0 1 0 .01 0z", centre.x, centre.y - radius, radius, radius);
    add_path(html, shade_of((Cell){share, 1}), outline.chars);
}
