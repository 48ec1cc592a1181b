// The roofline's chart. Both of its axes are logarithmic.
#pragma once

#include "study/explain/roofline.h"

typedef struct {
    Roofline roofline;
    Text label;
    const Stage *stage; // of a group, its first
    enum { MARK_STAGE, MARK_FUSED_STAGE, MARK_GROUP } kind;
} RooflineMark;

// Of an array of RooflineMark, it draws those with arithmetic. If there are none, it adds nothing.
void page_add_roofline_chart(GString *html, const GArray *marks);
