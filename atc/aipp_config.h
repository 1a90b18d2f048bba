/* The file of --insert_op_conf: protobuf text, with an `aipp_op { ... }` for each picture. */
#ifndef ATC_AIPP_CONFIG_H
#define ATC_AIPP_CONFIG_H

#include "graph/error.h"

#include <stdint.h>

enum { AIPP_COLOURS = 3, AIPP_CHANNELS = 4 };

typedef enum PixelFormat {
    PIXELS_UNSTATED,
    PIXELS_YUV420SP,
    PIXELS_RGB888,
    PIXELS_XRGB8888,
    PIXELS_YUV400,
} PixelFormat;

extern const char *const pixel_format_names[];

/* The keys for one of a picture's two axes. */
typedef struct AippAxis {
    int64_t source_size, crop_start, crop_size, pad_before, pad_after;
} AippAxis;

/* One aipp_op, with the defaults filled in. Crops and pads that are switched off are 0. */
typedef struct AippConfig {
    int line;
    int64_t input_position;
    const char *input_name; /* interned; if not NULL, it counts instead of the position */
    uint64_t edges;         /* bit i for the input's reader i, or 0 for all */
    PixelFormat format;
    AippAxis height, width;
    bool swaps_colours, moves_x_last, crops, converts_colours, pads;
    int64_t matrix[AIPP_COLOURS][AIPP_COLOURS];
    int64_t input_bias[AIPP_COLOURS], output_bias[AIPP_COLOURS];
    double mean[AIPP_CHANNELS], minimum[AIPP_CHANNELS], scale[AIPP_CHANNELS];
    double padding_value;
} AippConfig;

/* Returns an array of at least one AippConfig. Errors start with the path and the line. */
GArray *aipp_config_read(const char *path, GError **error);

#endif
