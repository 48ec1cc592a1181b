// Places in a drawing, for the page and the view alike. The origin is at the top left.
#pragma once

#include <stdbool.h>

typedef struct {
    double x, y;
} Point;

typedef struct {
    double x, y, width, height;
} Box;

static inline Point box_centre(Box box) {
    return (Point){box.x + box.width / 2, box.y + box.height / 2};
}

static inline Box box_grown(Box box, double margin) {
    return (Box){box.x - margin, box.y - margin, box.width + 2 * margin, box.height + 2 * margin};
}

static inline bool box_holds(Box box, Point point) {
    return point.x >= box.x && point.x < box.x + box.width && point.y >= box.y &&
           point.y < box.y + box.height;
}

static inline bool boxes_meet(Box a, Box b) {
    return a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height &&
           b.y < a.y + a.height;
}
