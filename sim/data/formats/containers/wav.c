// WAV, and its relatives that libsndfile reads. A frame has one sample of each channel, so a file
// of several is [frames, channels]. Integers are not scaled.
#include "sim/data/formats/container.h"

#include <sndfile.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(SNDFILE, sf_close)

static NumberType type_of(int format) {
    switch (format & SF_FORMAT_SUBMASK) {
    case SF_FORMAT_PCM_S8:
    case SF_FORMAT_PCM_U8:
        return (NumberType){'i', 1};
    case SF_FORMAT_PCM_24:
    case SF_FORMAT_PCM_32:
        return (NumberType){'i', 4};
    case SF_FORMAT_FLOAT:
        return NUMBER_FLOAT32;
    case SF_FORMAT_DOUBLE:
        return NUMBER_FLOAT64;
    default:
        return (NumberType){'i', 2};
    }
}

// libsndfile takes what there is of a file that is cut short, and only says so in its log.
static void doubt_length(Reading *reading, SNDFILE *file) {
    char log[4096] = "";
    sf_command(file, SFC_GET_LOG_INFO, log, sizeof log);
    if (g_regex_match_simple("^data : \\d+ \\(should be", log, G_REGEX_MULTILINE | G_REGEX_RAW, 0))
        reading_note(reading,
                     "it has fewer samples than its header says, so it may have been cut short");
}

static bool put_samples(Reading *reading, SNDFILE *file, int channels) {
    enum { BLOCK_WORDS = 1 << 16 };
    int64_t word = reading->first_word - reading->first_word % channels;
    if (word && sf_seek(file, word / channels, SEEK_SET) < 0)
        return false;
    g_autofree double *block = g_new(double, BLOCK_WORDS);
    while (word < reading->end_word) {
        sf_count_t frames = sf_readf_double(file, block, BLOCK_WORDS / channels);
        if (frames <= 0)
            return false;
        for (int64_t i = 0; i < frames * channels; i++)
            reading_put(reading, word++, block[i]);
    }
    return true;
}

static bool read_wav(Reading *reading, GError **error) {
    g_autofree char *path = reading_stream_path(reading);
    SF_INFO info = {0};
    g_autoptr(SNDFILE) file = sf_open(path, SFM_READ, &info);
    if (!file)
        return error_set(error, STATUS_BAD_INPUT, "cannot read it as WAV: %s", sf_strerror(NULL));
    sf_command(file, SFC_SET_NORM_DOUBLE, NULL, SF_FALSE);
    doubt_length(reading, file);
    StoredArray array = {
        .shape = {info.channels > 1 ? 2 : 1, .sizes = {info.frames, info.channels}},
        .type = type_of(info.format),
        .has_channels = info.channels > 1,
    };
    return reading_select(reading, &array, error) &&
           (put_samples(reading, file, info.channels) ||
            error_set(error, STATUS_BAD_INPUT, "cannot read its samples: %s",
                      sf_error(file) ? sf_strerror(file) : "it is cut short"));
}

CONTAINER_MODULE(read_wav);
