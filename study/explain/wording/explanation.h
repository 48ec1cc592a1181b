// What limits a run and what would fix it, in words.
#pragma once

#include "study/explain/explain.h"

// "ddr: the PEs wait for DDR to bring or take their data"
Text wording_of_bottleneck(const Explanation *explanation);
char *wording_of_roofline(const Roofline *roofline);
// In a pipeline, it starts with its stage.
char *wording_of_finding(const Explanation *explanation, guint index);

// The best few Remedies of a group, and any that turns the verdict. It counts the rest.
GPtrArray *wording_choose_remedies(const Explanation *explanation, const char *group, int *hidden);
// For a group that has none.
extern const char no_remedy[];
// What a remedy achieves that turns the verdict on these figures.
const char *wording_of_turned_verdict(const Figures *late);
// A KEY=VALUE, quoted if a shell needs that.
char *wording_for_shell(const char *assignment);
