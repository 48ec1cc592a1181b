// An explanation, as text.
#pragma once

#include "study/explain/explain.h"

void explanation_print(const Explanation *explanation);
