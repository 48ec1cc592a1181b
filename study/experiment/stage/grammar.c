#include "study/experiment/stage/grammar.h"

#include "models/machine/machine.h"
#include "sim/engine/engine.h"
#include "study/experiment/stage/signals/signal.h"

#define TREE(name, text)                                                                           \
    { name, PARAMETER_TREE, .help = (text) }
#define TEXT(name, text)                                                                           \
    { name, PARAMETER_TEXT, .help = (text) }
#define COUNT(name, default_value, text)                                                           \
    { name, PARAMETER_INTEGER, text, .preset = (default_value), .minimum = 1 }

const Parameter experiment_keys[] = {
    COUNT("format", "1", "The version of this file's format"),
    TREE("machine", "A preset, a machine file, or a machine's keys"),
    {"seed", PARAMETER_INTEGER, "Of the random inputs", .preset = "1"},
    TREE("sweep", "From a dotted key to its values, for sweep, tune and classify"),
    TREE("stages", "A pipeline's list of stages, in place of a kernel"),
    {"handover", PARAMETER_CHOICE, "Where stages' outputs wait for their readers", .preset = "auto",
     .choices = "auto, ddr, scratchpad"},
    {"fuse", PARAMETER_CHOICE, "Which stages run as one, strip by strip; or a list of groups",
     .preset = "auto", .choices = "auto, none"},
    {"strip", PARAMETER_INTEGER, "Of the output of fused stages, that a cluster takes at a time",
     "elements", .minimum = 1},
    {"data", PARAMETER_CHOICE,
     "How hand-overs in scratchpad are placed; or a map from each to its clusters",
     .preset = "auto", .choices = "auto, unaware, greedy, global"},
    {"frames", PARAMETER_INTEGER, "How many times the inputs go through", .preset = "1",
     .minimum = 1, .maximum = 100000},
    {"period", PARAMETER_SECONDS, "From one frame's release to the next's; auto is none",
     .minimum = 1e-12, .maximum = 1e6},
    {"deadline", PARAMETER_SECONDS, "The longest that a frame may take; auto is none",
     .minimum = 1e-12, .maximum = 1e6},
    {"max_cycles", PARAMETER_INTEGER, "A run that takes longer fails", "cycles", .minimum = 1,
     .maximum = (double)CYCLE_LIMIT},
    {0},
};

const Parameter kernel_keys[] = {
    TEXT("kernel", "A built-in kernel, or a .c or .cl file"),
    TREE("problem", "The kernel's sizes and options"),
    TREE("mapping", "How the kernel is laid on the machine"),
    TREE("inputs", "From a tensor's name to a file, a signal or an input's keys"),
    TREE("outputs", "From a tensor's name to a file or an output's keys"),
    {0},
};

const Parameter stage_keys[] = {
    TEXT("name", "With no '.' or '='; the default is the kernel's"),
    {"handover", PARAMETER_CHOICE, "Where this stage's outputs wait; the default is the pipeline's",
     .preset = "auto", .choices = "auto, ddr, scratchpad"},
    {"strip", PARAMETER_INTEGER,
     "For the fused loop that this stage is in; the default is the pipeline's", "elements",
     .minimum = 1},
    {"first_cluster", PARAMETER_INTEGER, "The first of its mapping.clusters",
     .maximum = MACHINE_MAX_TILES},
    {0},
};

#define SWITCH(name, text)                                                                         \
    { name, PARAMETER_BOOLEAN, .help = (text) }

#define MEMORY(text)                                                                               \
    { "memory", PARAMETER_CHOICE, text, .preset = "ddr", .choices = "ddr, scratchpad" }
#define INPUT_MEMORY MEMORY("Where it is when the run starts")
#define INPUT_RATE                                                                                 \
    {                                                                                              \
        "rate", PARAMETER_REAL, "At which a sensor writes it into DDR; auto is all there at once", \
            "bytes/s", .minimum = 1, .maximum = 1e15                                               \
    }

const Parameter input_keys[] = {
    TEXT("from", "In place of a file: an output of another stage, as STAGE.TENSOR"),
    INPUT_MEMORY,
    INPUT_RATE,
    {0},
};

const Parameter data_keys[] = {
    TEXT("file", "A text table, a recording, a picture, or NumPy's or MATLAB's arrays"),
    TEXT("array", "In place of a file: the name of an array that Python or C gives"),
    TEXT("format",
         "In place of the file's ending: npy, csv and so on, or raw samples such as cs16"),
    TEXT("name", "The array, in a file that has several"),
    {"header_bytes", PARAMETER_BYTES, "To skip before raw samples", "bytes", .preset = "0"},
    {"offset", PARAMETER_INTEGER, "Where the part to read starts", "samples", .preset = "0"},
    {"count", PARAMETER_INTEGER, "The part's length; auto is all the rest", "samples",
     .minimum = 1},
    TREE("shape", "Sizes to read the part, or what is `from` a stage, as; one may be -1"),
    SWITCH("complex", "A last axis of 2 holds real and imaginary parts"),
    {"transpose", PARAMETER_BOOLEAN, "Exchange the last two axes, after any shape",
     .preset = "false"},
    SWITCH("header", "A table's first row holds headings"),
    SWITCH("index", "A table's first column holds row names or an index, and is left out"),
    TREE("columns", "A table's columns to read, by heading or by number from 1"),
    {"decimal", PARAMETER_CHOICE, "A table's decimal mark", .choices = "point, comma"},
    {0},
};

const Parameter output_keys[] = {
    TEXT("file", "To write: .npy, a text table, a picture or raw samples"),
    TEXT("format",
         "In place of the file's ending: npy, csv and so on, or raw samples such as cs16"),
    TREE("expect", "A file, a file's keys, a signal or a list's rows, to check the output against"),
    {"tolerance", PARAMETER_REAL, "As a share of the largest expected value", .preset = "1e-4"},
    TREE("shape", "Its sizes, where the kernel does not give them"),
    {"complex", PARAMETER_BOOLEAN, "With a shape: pairs of words are complex", .preset = "false"},
    MEMORY("Where it is when the run ends"),
    {0},
};

#define ROUND                                                                                      \
    { "round", PARAMETER_BOOLEAN, "Round each value to a whole number", .preset = "false" }

const Parameter range_keys[] = {
    TREE("from", "The first value"),
    TREE("to", "The last value"),
    TREE("step", "Added for each next value; the default is 1"),
    TREE("times", "In place of step: the ratio of each value to the one before"),
    ROUND,
    {0},
};

const Parameter follower_keys[] = {
    TEXT("follow", "The dotted key that this one follows"),
    TREE("times", "Multiplies the followed value"),
    TREE("plus", "Is then added"),
    ROUND,
    {0},
};

const Parameter signal_keys[] = {
    SIGNAL_KEY,
    INPUT_MEMORY,
    INPUT_RATE,
    {0},
};
