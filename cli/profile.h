// The profile of a stage of compiled code, as text.
#pragma once

#include "study/experiment/stage/stage.h"

void profile_print(const Stage *stage);
