/* Which axis of an AIR operator's image holds the channels.
 *
 * ONNX's want them second, so an NHWC image is transposed there and back. Those views cancel
 * against the ones in ONNX's own lowerings, whose primitives are channels-last.
 */
#ifndef OPS_AIR_LAYOUT_H
#define OPS_AIR_LAYOUT_H

#include "ops/air/air.h"

/* The layout of an image: [batch, channels, spatial...] or [batch, spatial..., channels]. */
typedef enum Channels { CHANNELS_FIRST, CHANNELS_LAST, CHANNELS_UNKNOWN } Channels;

/* "" if the file does not say. */
const char *input_format(const Call *op, int position);
/* By the attribute data_format. */
Channels stated_channels(const Call *op, Channels absent);
/* By an input's own format, and otherwise as stated. */
Channels described_channels(const Call *op, int position, Channels absent);
Channels require_known(const Call *op, Channels channels);
/* Where no format is given, the length of a per-channel `vector` may leave only one choice. */
Channels fitting_channels(const Call *op, const Value *vector);

Value *to_onnx(Builder *b, Value *x, Channels channels);
Value *from_onnx(Builder *b, Value *y, Channels channels);
int height_axis(Channels channels);
/* The height's and the width's entries, of a list that has one for each axis of the image. The
 * others must be `neutral`, as all are if the list is absent. */
int64_t *spatial_pair(const Call *op, const char *name, Channels channels, int64_t neutral);
/* From top, bottom, left, right to ONNX's order. */
int64_t *onnx_pads(const Call *op);

#endif
