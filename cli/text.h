#pragma once

#include "sim/text.h"
