/* The requests of Video4Linux. */
#include <sys/param.h>
#include <sys/time.h>

#include <linux/videodev2.h>

#include "ioctl_constants.h"
#include "syscalls/ioctls.h"
#include "syscalls/newest.h"

static const struct constants controls = {VIDEO_CONTROLS};
static const struct constants formats = {VIDEO_FORMATS};
static CONSTANTS(abilities, "V4L2_CAP_", V4L2_CAP_VIDEO_CAPTURE, V4L2_CAP_VIDEO_OUTPUT,
		 V4L2_CAP_VIDEO_OVERLAY, V4L2_CAP_VBI_CAPTURE, V4L2_CAP_VBI_OUTPUT,
		 V4L2_CAP_SLICED_VBI_CAPTURE, V4L2_CAP_SLICED_VBI_OUTPUT, V4L2_CAP_RDS_CAPTURE,
		 V4L2_CAP_VIDEO_OUTPUT_OVERLAY, V4L2_CAP_HW_FREQ_SEEK, V4L2_CAP_RDS_OUTPUT,
		 V4L2_CAP_VIDEO_CAPTURE_MPLANE, V4L2_CAP_VIDEO_OUTPUT_MPLANE,
		 V4L2_CAP_VIDEO_M2M_MPLANE, V4L2_CAP_VIDEO_M2M, V4L2_CAP_TUNER, V4L2_CAP_AUDIO,
		 V4L2_CAP_RADIO, V4L2_CAP_MODULATOR, V4L2_CAP_SDR_CAPTURE, V4L2_CAP_EXT_PIX_FORMAT,
		 V4L2_CAP_SDR_OUTPUT, V4L2_CAP_META_CAPTURE, V4L2_CAP_READWRITE, V4L2_CAP_ASYNCIO,
		 V4L2_CAP_STREAMING, V4L2_CAP_META_OUTPUT, V4L2_CAP_TOUCH, V4L2_CAP_DEVICE_CAPS,
		 V4L2_CAP_EDID);
static CONSTANTS(buffer_types, "V4L2_BUF_TYPE_", V4L2_BUF_TYPE_VIDEO_CAPTURE,
		 V4L2_BUF_TYPE_VIDEO_OUTPUT, V4L2_BUF_TYPE_VIDEO_OVERLAY, V4L2_BUF_TYPE_VBI_CAPTURE,
		 V4L2_BUF_TYPE_VBI_OUTPUT, V4L2_BUF_TYPE_SLICED_VBI_CAPTURE,
		 V4L2_BUF_TYPE_SLICED_VBI_OUTPUT, V4L2_BUF_TYPE_VIDEO_OUTPUT_OVERLAY,
		 V4L2_BUF_TYPE_VIDEO_CAPTURE_MPLANE, V4L2_BUF_TYPE_VIDEO_OUTPUT_MPLANE,
		 V4L2_BUF_TYPE_SDR_CAPTURE, V4L2_BUF_TYPE_SDR_OUTPUT, V4L2_BUF_TYPE_META_CAPTURE,
		 V4L2_BUF_TYPE_META_OUTPUT);
static CONSTANTS(memories, "V4L2_MEMORY_", V4L2_MEMORY_MMAP, V4L2_MEMORY_USERPTR,
		 V4L2_MEMORY_OVERLAY, V4L2_MEMORY_DMABUF);
static CONSTANTS(fields, "V4L2_FIELD_", V4L2_FIELD_ANY, V4L2_FIELD_NONE, V4L2_FIELD_TOP,
		 V4L2_FIELD_BOTTOM, V4L2_FIELD_INTERLACED, V4L2_FIELD_SEQ_TB, V4L2_FIELD_SEQ_BT,
		 V4L2_FIELD_ALTERNATE, V4L2_FIELD_INTERLACED_TB, V4L2_FIELD_INTERLACED_BT);
static CONSTANTS(colour_spaces, "V4L2_COLORSPACE_", V4L2_COLORSPACE_DEFAULT,
		 V4L2_COLORSPACE_SMPTE170M, V4L2_COLORSPACE_SMPTE240M, V4L2_COLORSPACE_REC709,
		 V4L2_COLORSPACE_BT878, V4L2_COLORSPACE_470_SYSTEM_M, V4L2_COLORSPACE_470_SYSTEM_BG,
		 V4L2_COLORSPACE_JPEG, V4L2_COLORSPACE_SRGB, V4L2_COLORSPACE_OPRGB,
		 V4L2_COLORSPACE_BT2020, V4L2_COLORSPACE_RAW, V4L2_COLORSPACE_DCI_P3);
static CONSTANTS(format_flags, "V4L2_FMT_FLAG_", V4L2_FMT_FLAG_COMPRESSED, V4L2_FMT_FLAG_EMULATED,
		 V4L2_FMT_FLAG_CONTINUOUS_BYTESTREAM, V4L2_FMT_FLAG_DYN_RESOLUTION,
		 V4L2_FMT_FLAG_ENC_CAP_FRAME_INTERVAL, V4L2_FMT_FLAG_CSC_COLORSPACE,
		 V4L2_FMT_FLAG_CSC_XFER_FUNC, V4L2_FMT_FLAG_CSC_YCBCR_ENC,
		 V4L2_FMT_FLAG_CSC_QUANTIZATION, V4L2_FMT_FLAG_META_LINE_BASED);
static CONSTANTS(blanking_flags, "V4L2_VBI_", V4L2_VBI_UNSYNC, V4L2_VBI_INTERLACED);
static CONSTANTS(services, "V4L2_SLICED_", V4L2_SLICED_VBI_625, V4L2_SLICED_TELETEXT_B,
		 V4L2_SLICED_VPS, V4L2_SLICED_CAPTION_525, V4L2_SLICED_WSS_625);
static CONSTANTS(buffer_flags, "V4L2_BUF_FLAG_", V4L2_BUF_FLAG_MAPPED, V4L2_BUF_FLAG_QUEUED,
		 V4L2_BUF_FLAG_DONE, V4L2_BUF_FLAG_KEYFRAME, V4L2_BUF_FLAG_PFRAME,
		 V4L2_BUF_FLAG_BFRAME, V4L2_BUF_FLAG_ERROR, V4L2_BUF_FLAG_IN_REQUEST,
		 V4L2_BUF_FLAG_TIMECODE, V4L2_BUF_FLAG_M2M_HOLD_CAPTURE_BUF, V4L2_BUF_FLAG_PREPARED,
		 V4L2_BUF_FLAG_NO_CACHE_INVALIDATE, V4L2_BUF_FLAG_NO_CACHE_CLEAN,
		 V4L2_BUF_FLAG_LAST, V4L2_BUF_FLAG_REQUEST_FD);
static CONSTANTS(stamp_clocks, "V4L2_BUF_FLAG_TIMESTAMP_", V4L2_BUF_FLAG_TIMESTAMP_UNKNOWN,
		 V4L2_BUF_FLAG_TIMESTAMP_MONOTONIC, V4L2_BUF_FLAG_TIMESTAMP_COPY);
static CONSTANTS(stamp_sources, "V4L2_BUF_FLAG_TSTAMP_SRC_", V4L2_BUF_FLAG_TSTAMP_SRC_EOF,
		 V4L2_BUF_FLAG_TSTAMP_SRC_SOE);
static CONSTANTS(stream_abilities, "V4L2_CAP_", V4L2_CAP_TIMEPERFRAME);
static CONSTANTS(capture_modes, "V4L2_MODE_", V4L2_MODE_HIGHQUALITY);
static CONSTANTS(size_types, "V4L2_FRMSIZE_TYPE_", V4L2_FRMSIZE_TYPE_DISCRETE,
		 V4L2_FRMSIZE_TYPE_CONTINUOUS, V4L2_FRMSIZE_TYPE_STEPWISE);
static CONSTANTS(interval_types, "V4L2_FRMIVAL_TYPE_", V4L2_FRMIVAL_TYPE_DISCRETE,
		 V4L2_FRMIVAL_TYPE_CONTINUOUS, V4L2_FRMIVAL_TYPE_STEPWISE);
static CONSTANTS(input_types, "V4L2_INPUT_TYPE_", V4L2_INPUT_TYPE_TUNER, V4L2_INPUT_TYPE_CAMERA,
		 V4L2_INPUT_TYPE_TOUCH);
static CONSTANTS(tuner_types, "V4L2_TUNER_", V4L2_TUNER_RADIO, V4L2_TUNER_ANALOG_TV,
		 V4L2_TUNER_DIGITAL_TV, V4L2_TUNER_SDR, V4L2_TUNER_RF);
static CONSTANTS(tuner_abilities, "V4L2_TUNER_CAP_", V4L2_TUNER_CAP_LOW, V4L2_TUNER_CAP_NORM,
		 V4L2_TUNER_CAP_HWSEEK_BOUNDED, V4L2_TUNER_CAP_HWSEEK_WRAP, V4L2_TUNER_CAP_STEREO,
		 V4L2_TUNER_CAP_LANG2, V4L2_TUNER_CAP_LANG1, V4L2_TUNER_CAP_RDS,
		 V4L2_TUNER_CAP_RDS_BLOCK_IO, V4L2_TUNER_CAP_RDS_CONTROLS,
		 V4L2_TUNER_CAP_FREQ_BANDS, V4L2_TUNER_CAP_HWSEEK_PROG_LIM, V4L2_TUNER_CAP_1HZ);
static CONSTANTS(subchannels, "V4L2_TUNER_SUB_", V4L2_TUNER_SUB_MONO, V4L2_TUNER_SUB_STEREO,
		 V4L2_TUNER_SUB_LANG2, V4L2_TUNER_SUB_LANG1, V4L2_TUNER_SUB_RDS);
static CONSTANTS(audio_modes, "V4L2_TUNER_MODE_", V4L2_TUNER_MODE_MONO, V4L2_TUNER_MODE_STEREO,
		 V4L2_TUNER_MODE_LANG2, V4L2_TUNER_MODE_LANG1, V4L2_TUNER_MODE_LANG1_LANG2);
static CONSTANTS(control_classes, "V4L2_CTRL_CLASS_", V4L2_CTRL_CLASS_USER, V4L2_CTRL_CLASS_CODEC,
		 V4L2_CTRL_CLASS_CAMERA, V4L2_CTRL_CLASS_FM_TX, V4L2_CTRL_CLASS_FLASH,
		 V4L2_CTRL_CLASS_JPEG, V4L2_CTRL_CLASS_IMAGE_SOURCE, V4L2_CTRL_CLASS_IMAGE_PROC,
		 V4L2_CTRL_CLASS_DV, V4L2_CTRL_CLASS_FM_RX, V4L2_CTRL_CLASS_RF_TUNER,
		 V4L2_CTRL_CLASS_DETECT, V4L2_CTRL_CLASS_CODEC_STATELESS,
		 V4L2_CTRL_CLASS_COLORIMETRY);
static CONSTANTS(control_types, "V4L2_CTRL_TYPE_", V4L2_CTRL_TYPE_INTEGER, V4L2_CTRL_TYPE_BOOLEAN,
		 V4L2_CTRL_TYPE_MENU, V4L2_CTRL_TYPE_BUTTON, V4L2_CTRL_TYPE_INTEGER64,
		 V4L2_CTRL_TYPE_CTRL_CLASS, V4L2_CTRL_TYPE_STRING, V4L2_CTRL_TYPE_BITMASK,
		 V4L2_CTRL_TYPE_INTEGER_MENU, V4L2_CTRL_TYPE_U8, V4L2_CTRL_TYPE_U16,
		 V4L2_CTRL_TYPE_U32, V4L2_CTRL_TYPE_AREA, V4L2_CTRL_TYPE_HDR10_CLL_INFO,
		 V4L2_CTRL_TYPE_HDR10_MASTERING_DISPLAY, V4L2_CTRL_TYPE_H264_SPS,
		 V4L2_CTRL_TYPE_H264_PPS, V4L2_CTRL_TYPE_H264_SCALING_MATRIX,
		 V4L2_CTRL_TYPE_H264_SLICE_PARAMS, V4L2_CTRL_TYPE_H264_DECODE_PARAMS,
		 V4L2_CTRL_TYPE_H264_PRED_WEIGHTS, V4L2_CTRL_TYPE_FWHT_PARAMS,
		 V4L2_CTRL_TYPE_VP8_FRAME, V4L2_CTRL_TYPE_MPEG2_QUANTISATION,
		 V4L2_CTRL_TYPE_MPEG2_SEQUENCE, V4L2_CTRL_TYPE_MPEG2_PICTURE,
		 V4L2_CTRL_TYPE_VP9_COMPRESSED_HDR, V4L2_CTRL_TYPE_VP9_FRAME,
		 V4L2_CTRL_TYPE_HEVC_SPS, V4L2_CTRL_TYPE_HEVC_PPS, V4L2_CTRL_TYPE_HEVC_SLICE_PARAMS,
		 V4L2_CTRL_TYPE_HEVC_SCALING_MATRIX, V4L2_CTRL_TYPE_HEVC_DECODE_PARAMS,
		 V4L2_CTRL_TYPE_RECT, V4L2_CTRL_TYPE_HEVC_EXT_SPS_ST_RPS,
		 V4L2_CTRL_TYPE_HEVC_EXT_SPS_LT_RPS, V4L2_CTRL_TYPE_AV1_SEQUENCE,
		 V4L2_CTRL_TYPE_AV1_TILE_GROUP_ENTRY, V4L2_CTRL_TYPE_AV1_FRAME,
		 V4L2_CTRL_TYPE_AV1_FILM_GRAIN);
static CONSTANTS(control_flags, "V4L2_CTRL_FLAG_", V4L2_CTRL_FLAG_DISABLED, V4L2_CTRL_FLAG_GRABBED,
		 V4L2_CTRL_FLAG_READ_ONLY, V4L2_CTRL_FLAG_UPDATE, V4L2_CTRL_FLAG_INACTIVE,
		 V4L2_CTRL_FLAG_SLIDER, V4L2_CTRL_FLAG_WRITE_ONLY, V4L2_CTRL_FLAG_VOLATILE,
		 V4L2_CTRL_FLAG_HAS_PAYLOAD, V4L2_CTRL_FLAG_EXECUTE_ON_WRITE,
		 V4L2_CTRL_FLAG_MODIFY_LAYOUT);
static CONSTANTS(query_flags, "V4L2_CTRL_FLAG_", V4L2_CTRL_FLAG_NEXT_CTRL,
		 V4L2_CTRL_FLAG_NEXT_COMPOUND);

SHOW(show_fourcc)
{
	if (view->style->constants == CONSTANTS_RAW) {
		text_hex(view->out, value);
		return;
	}
	for (unsigned i = 0; i < 4; i++) {
		uint8_t byte = value >> 8 * i & UINT8_MAX;

		put(view, i ? ", '" : "v4l2_fourcc('");
		put(view, byte == '\'' || byte == '\\' ? "\\" : "");
		text_printf(view->out, byte >= ' ' && byte <= '~' ? "%c'" : "\\x%02x'", byte);
	}
	put(view, ")");
	print_name_comment(view, &formats, value);
}

SHOW(show_fraction)
{
	const struct v4l2_fract *fraction = (const void *)view->member;

	text_printf(view->out, "%u/%u", fraction->numerator, fraction->denominator);
}

SHOW(show_buffer_flags)
{
	uint64_t flags =
		value & ~(uint64_t)(V4L2_BUF_FLAG_TIMESTAMP_MASK | V4L2_BUF_FLAG_TSTAMP_SRC_MASK);

	if (view->style->constants == CONSTANTS_RAW) {
		text_hex(view->out, value);
		return;
	}
	if (flags) {
		print_flags(view, &buffer_flags, flags);
		put(view, "|");
	}
	print_choice(view, &stamp_clocks, value & V4L2_BUF_FLAG_TIMESTAMP_MASK);
	put(view, "|");
	print_choice(view, &stamp_sources, value & V4L2_BUF_FLAG_TSTAMP_SRC_MASK);
}

/* One with no name is an offset into its class. */
SHOW(show_control)
{
	size_t start = view->out->len;

	if (constant_put_name(view->out, &controls, value)) {
		constant_restyle(view->out, start, view->style->constants, (int64_t)value,
				 text_hex);
	} else if (constant_put_name(view->out, &control_classes, value & ~(uint64_t)UINT16_MAX)) {
		print_hex(view, "+", value & UINT16_MAX);
		constant_restyle(view->out, start, view->style->constants, (int64_t)value,
				 text_hex);
	} else {
		print_choice(view, &controls, value);
	}
}

SHOW(show_queried_control)
{
	uint64_t flags = value & (V4L2_CTRL_FLAG_NEXT_CTRL | V4L2_CTRL_FLAG_NEXT_COMPOUND);

	if (flags && view->style->constants != CONSTANTS_RAW) {
		print_flags(view, &query_flags, flags);
		put(view, "|");
		value &= ~flags;
	}
	show_control(view, item, value);
}

SHOW(show_more)
{
	put(view, "...");
}

static TEXT_TYPE(as_fourcc, show_fourcc);
static TEXT_TYPE(as_fraction, show_fraction);
static TEXT_TYPE(as_buffer_flags, show_buffer_flags);
static TEXT_TYPE(as_control, show_control);
static TEXT_TYPE(as_queried_control, show_queried_control);
static TEXT_TYPE(as_more, show_more);
static SCALAR(a_buffer_type, 4, as_choice, .constants = &buffer_types);

#define FOURCC(field, ...) MEMBER_AT(#field, field, as_fourcc, __VA_ARGS__)
#define FRACTION(field, ...) MEMBER_AT(#field, field, as_fraction, __VA_ARGS__)
#define TYPE(...) ONE_OF(type, buffer_types, __VA_ARGS__)

#define RECORD struct v4l2_capability
static STRUCT(a_device, CHARS(driver), CHARS(card), CHARS(bus_info),
	      MEMBER(version, as_kernel_version), ANY_OF(capabilities, abilities),
	      ANY_OF(device_caps, abilities, OPTIONAL));
#undef RECORD
#define RECORD struct v4l2_rect
static STRUCT(a_rectangle, SIGNED(left), SIGNED(top), UNSIGNED(width), UNSIGNED(height));
#undef RECORD
#define RECORD struct v4l2_fmtdesc
static STRUCT(a_description, UNSIGNED(index), TYPE(), ANY_OF(flags, format_flags, AFTER),
	      CHARS(description, AFTER), FOURCC(pixelformat, AFTER));
#undef RECORD
#define RECORD struct v4l2_pix_format
static STRUCT(a_picture, UNSIGNED(width), UNSIGNED(height), FOURCC(pixelformat),
	      ONE_OF(field, fields), UNSIGNED(bytesperline), UNSIGNED(sizeimage),
	      ONE_OF(colorspace, colour_spaces));
#undef RECORD
#define RECORD struct v4l2_plane_pix_format
static STRUCT(a_plane, UNSIGNED(sizeimage), UNSIGNED(bytesperline));
#undef RECORD
#define RECORD struct v4l2_pix_format_mplane
static STRUCT(some_planes, UNSIGNED(width), UNSIGNED(height), FOURCC(pixelformat),
	      ONE_OF(field, fields), ONE_OF(colorspace, colour_spaces),
	      LISTED(plane_fmt, a_plane, LENGTH_IN(num_planes)), UNSIGNED(num_planes));
#undef RECORD
#define RECORD struct v4l2_clip
static STRUCT(a_clip, NESTED(c, a_rectangle), HIDDEN(next));
#undef RECORD
#define RECORD struct v4l2_window
static STRUCT(a_window, NESTED(w, a_rectangle), ONE_OF(field, fields), HEXED(chromakey),
	      POINTS_AT_ARRAY(clips, a_clip, clipcount), UNSIGNED(clipcount), ADDRESS(bitmap),
	      HEXED(global_alpha, OPTIONAL));
#undef RECORD
#define RECORD struct v4l2_vbi_format
static STRUCT(a_blanking, UNSIGNED(sampling_rate), UNSIGNED(offset), UNSIGNED(samples_per_line),
	      FOURCC(sample_format), ELEMENTS(start, an_int), ELEMENTS(count, a_uint),
	      ANY_OF(flags, blanking_flags));
#undef RECORD
#define RECORD struct v4l2_sliced_vbi_format
static void print_service_lines(struct view *view, const void *bytes)
{
	view->member = bytes;
	as_elements.print(
		view,
		&(struct item){.object = &a_hex_short, .size = sizeof(FIELD_OF(service_lines[0]))},
		0);
}

static OBJECT(some_service_lines, sizeof(FIELD_OF(service_lines[0])), print_service_lines);
static STRUCT(some_slices, ANY_OF(service_set, services), LISTED(service_lines, some_service_lines),
	      UNSIGNED(io_size));
#undef RECORD
#define RECORD struct v4l2_sdr_format
static STRUCT(a_radio, FOURCC(pixelformat), UNSIGNED(buffersize, OPTIONAL));
#undef RECORD
#define RECORD struct v4l2_meta_format
static STRUCT(some_metadata, FOURCC(dataformat), UNSIGNED(buffersize));
#undef RECORD

#define RECORD struct v4l2_format
static const struct {
	const char *name;
	const struct object *object;
} format_kinds[] = {
	[V4L2_BUF_TYPE_VIDEO_CAPTURE] = {"pix", &a_picture},
	[V4L2_BUF_TYPE_VIDEO_OUTPUT] = {"pix", &a_picture},
	[V4L2_BUF_TYPE_VIDEO_CAPTURE_MPLANE] = {"pix_mp", &some_planes},
	[V4L2_BUF_TYPE_VIDEO_OUTPUT_MPLANE] = {"pix_mp", &some_planes},
	[V4L2_BUF_TYPE_VIDEO_OVERLAY] = {"win", &a_window},
	[V4L2_BUF_TYPE_VIDEO_OUTPUT_OVERLAY] = {"win", &a_window},
	[V4L2_BUF_TYPE_VBI_CAPTURE] = {"vbi", &a_blanking},
	[V4L2_BUF_TYPE_VBI_OUTPUT] = {"vbi", &a_blanking},
	[V4L2_BUF_TYPE_SLICED_VBI_CAPTURE] = {"sliced", &some_slices},
	[V4L2_BUF_TYPE_SLICED_VBI_OUTPUT] = {"sliced", &some_slices},
	[V4L2_BUF_TYPE_SDR_CAPTURE] = {"sdr", &a_radio},
	[V4L2_BUF_TYPE_SDR_OUTPUT] = {"sdr", &a_radio},
	[V4L2_BUF_TYPE_META_CAPTURE] = {"meta", &some_metadata},
	[V4L2_BUF_TYPE_META_OUTPUT] = {"meta", &some_metadata},
};

CONDITION(has_format, record->type < COUNT_OF(format_kinds) && format_kinds[record->type].name)

/* The union keeps the target's own bytes, since what they mean depends on the type. */
SHOW(show_format)
{
	uint32_t type = ((const RECORD *)view->record)->type;

	text_printf(view->out, "fmt.%s=", format_kinds[type].name);
	print_captured(view, format_kinds[type].object, view->member);
}

PLAN(plan_format)
{
	uint32_t start = plan->base.address.offset;
	uint32_t choice = plan_choice(plan, operand_member(plan->record_start, sizeof(__u32)));

	plan->base.address = operand_member(start, 0);
	for (uint32_t type = 0; type < COUNT_OF(format_kinds); type++) {
		if (format_kinds[type].object != &a_window)
			continue;
		plan_case(plan, choice, type);
		plan_object(plan, &a_window);
	}
}

static POINTER_TYPE(as_format, show_format, plan_format);
#undef RECORD

/* In 32-bit code the union has no padding before it. */
struct narrow_format {
	__u32 type;
	__u8 fmt[sizeof(((struct v4l2_format *)0)->fmt)];
};

#define RECORD struct narrow_format
static STRUCT(a_narrow_format, HIDDEN(type), MEMBER_AT("", fmt, as_format));
#undef RECORD

static const struct object *format_layout(struct dialect dialect)
{
	return abi_word_size(dialect.abi) == 4 ? &a_narrow_format : NULL;
}

#define RECORD struct v4l2_format
#define FORMAT(...) MEMBER_AT("", fmt, as_format, IF(has_format), __VA_ARGS__)
static const struct object a_format = {MEMBERS(TYPE(BEFORE), FORMAT()), .layout = format_layout};
static const struct object a_format_lookup = {MEMBERS(TYPE(), FORMAT(AFTER)),
					      .layout = format_layout};
#undef RECORD
#define RECORD struct v4l2_requestbuffers
static STRUCT(a_buffer_request, TYPE(), ONE_OF(memory, memories), UNSIGNED(count),
	      UNSIGNED(count, AGAIN));
#undef RECORD
#define RECORD struct v4l2_create_buffers
static STRUCT(a_creation, HIDDEN(index), UNSIGNED(count), ONE_OF(memory, memories),
	      NESTED(format, a_format));

SHOW(show_created)
{
	RECORD created;

	text_uint(view->out, value);
	if (view_load(view, MEMORY_AFTER, view->args[IOCTL_ARGUMENT], &a_creation, &created))
		text_printf(view->out, " ({index=%u, count=%u})", created.index, created.count);
}

PLAN(plan_creation)
{
	plan_object(plan, &a_creation);
	plan->base.when = FETCH_OUT;
	plan_bytes(plan, layout_size(&a_creation, plan->dialect));
}

SHOW(show_creation)
{
	print_pointer(view, &a_creation, value);
}

static TEXT_TYPE(as_created, show_created);
static POINTER_TYPE(as_creation, show_creation, plan_creation);
#undef RECORD
#define RECORD struct v4l2_buffer
CONDITION(is_mapped, record->memory == V4L2_MEMORY_MMAP)
CONDITION(is_users, record->memory == V4L2_MEMORY_USERPTR)
#define BUFFER \
	ONE_OF(memory, memories, AFTER), ADDRESS(m.userptr, AFTER, IF(is_users)), \
		HEXED(m.offset, AFTER, IF(is_mapped)), UNSIGNED(length, AFTER), \
		UNSIGNED(bytesused, AFTER), MEMBER(flags, as_buffer_flags, AFTER)
#define REST \
	HIDDEN(timecode), HIDDEN(reserved2), HIDDEN(request_fd), \
		MEMBER_AT("", field, as_more, AFTER)
static STRUCT(a_buffer, TYPE(), UNSIGNED(index), BUFFER,
	      NESTED(timestamp, a_timeval, .hidden = true), REST);
static STRUCT(a_filled_buffer, TYPE(), UNSIGNED(index, AFTER), BUFFER,
	      NESTED(timestamp, a_timeval, AFTER), REST);
#undef RECORD
#define RECORD struct v4l2_framebuffer
static STRUCT(a_frame_buffer, HEXED(capability), HEXED(flags), ADDRESS(base), HIDDEN(fmt));
#undef RECORD
#define RECORD struct v4l2_captureparm
static STRUCT(a_capture, ANY_OF(capability, stream_abilities), ANY_OF(capturemode, capture_modes),
	      FRACTION(timeperframe), HEXED(extendedmode), UNSIGNED(readbuffers));
#undef RECORD
#define RECORD struct v4l2_outputparm
static STRUCT(an_output, ANY_OF(capability, stream_abilities), ANY_OF(outputmode, capture_modes),
	      FRACTION(timeperframe), HEXED(extendedmode), UNSIGNED(writebuffers));
#undef RECORD
#define RECORD struct v4l2_streamparm
CONDITION(captures, record->type == V4L2_BUF_TYPE_VIDEO_CAPTURE)
CONDITION(outputs, record->type == V4L2_BUF_TYPE_VIDEO_OUTPUT)
CONDITION(has_parameters, captures(record) || outputs(record))
#define PARAMETERS(...) \
	NESTED(parm.capture, a_capture, IF(captures), __VA_ARGS__), \
		NESTED(parm.output, an_output, IF(outputs), __VA_ARGS__)
static STRUCT(a_stream, TYPE(BEFORE), PARAMETERS());
static STRUCT(a_stream_lookup, TYPE(), PARAMETERS(AFTER));
#undef RECORD
#define RECORD struct v4l2_standard
static const struct object a_standard = {MEMBERS(UNSIGNED(index), HIDDEN(id), CHARS(name, AFTER),
						 FRACTION(frameperiod, AFTER),
						 UNSIGNED(framelines, AFTER), HIDDEN(reserved)),
					 .realigned = true};
#undef RECORD
#define RECORD struct v4l2_input
static const struct object an_input = {MEMBERS(UNSIGNED(index), CHARS(name, AFTER),
					       ONE_OF(type, input_types, AFTER), HIDDEN(std),
					       HIDDEN(reserved)),
				       .realigned = true};
#undef RECORD
#define RECORD struct v4l2_tuner
#define TUNER(...) \
	CHARS(name, __VA_ARGS__), ONE_OF(type, tuner_types, __VA_ARGS__), \
		ANY_OF(capability, tuner_abilities, __VA_ARGS__), UNSIGNED(rangelow, __VA_ARGS__), \
		UNSIGNED(rangehigh, __VA_ARGS__), ANY_OF(rxsubchans, subchannels, __VA_ARGS__), \
		ONE_OF(audmode, audio_modes, __VA_ARGS__), SIGNED(signal, __VA_ARGS__), \
		SIGNED(afc, __VA_ARGS__)
static STRUCT(a_tuner, UNSIGNED(index, BEFORE), TUNER());
static STRUCT(a_tuner_lookup, UNSIGNED(index), TUNER(AFTER));
#undef RECORD
#define RECORD struct v4l2_cropcap
static STRUCT(some_bounds, TYPE(), NESTED(bounds, a_rectangle, AFTER),
	      NESTED(defrect, a_rectangle, AFTER), FRACTION(pixelaspect, AFTER));
#undef RECORD
#define RECORD struct v4l2_crop
static STRUCT(a_crop, TYPE(), NESTED(c, a_rectangle));
static STRUCT(a_crop_lookup, TYPE(), NESTED(c, a_rectangle, AFTER));
#undef RECORD
#define RECORD struct v4l2_frmsize_discrete
static STRUCT(a_size, UNSIGNED(width), UNSIGNED(height));
#undef RECORD
#define RECORD struct v4l2_frmsize_stepwise
static STRUCT(a_size_range, UNSIGNED(min_width), UNSIGNED(max_width), UNSIGNED(step_width),
	      UNSIGNED(min_height), UNSIGNED(max_height), UNSIGNED(step_height));
#undef RECORD
#define RECORD struct v4l2_frmsizeenum
CONDITION(is_one_size, record->type == V4L2_FRMSIZE_TYPE_DISCRETE)
CONDITION(is_size_range, record->type == V4L2_FRMSIZE_TYPE_STEPWISE)
static STRUCT(a_frame_size, UNSIGNED(index), FOURCC(pixel_format), ONE_OF(type, size_types, AFTER),
	      NESTED(discrete, a_size, AFTER, IF(is_one_size)),
	      NESTED(stepwise, a_size_range, AFTER, IF(is_size_range)));
#undef RECORD
#define RECORD struct v4l2_frmival_stepwise
static STRUCT(an_interval_range, FRACTION(min), FRACTION(max), FRACTION(step));
#undef RECORD
#define RECORD struct v4l2_frmivalenum
CONDITION(is_one_interval, record->type == V4L2_FRMIVAL_TYPE_DISCRETE)
CONDITION(is_interval_range, record->type == V4L2_FRMIVAL_TYPE_STEPWISE ||
				     record->type == V4L2_FRMIVAL_TYPE_CONTINUOUS)
static STRUCT(a_frame_interval, UNSIGNED(index), FOURCC(pixel_format), UNSIGNED(width),
	      UNSIGNED(height), ONE_OF(type, interval_types, AFTER),
	      FRACTION(discrete, AFTER, IF(is_one_interval)),
	      NESTED(stepwise, an_interval_range, AFTER, IF(is_interval_range)));
#undef RECORD

#define RECORD struct v4l2_control
static STRUCT(a_control, MEMBER(id, as_control), SIGNED(value), SIGNED(value, AGAIN));
static STRUCT(a_control_lookup, MEMBER(id, as_control), SIGNED(value, AFTER));
#undef RECORD
#define QUERY \
	MEMBER(id, as_queried_control), MEMBER(id, as_control, AGAIN, OPTIONAL), \
		ONE_OF(type, control_types, AFTER), CHARS(name, AFTER), \
		SIGNED(minimum, AFTER, DETAIL), SIGNED(maximum, AFTER, DETAIL)
#define RECORD struct v4l2_queryctrl
static STRUCT(a_query, QUERY, SIGNED(step, AFTER, DETAIL), SIGNED(default_value, AFTER, DETAIL),
	      ANY_OF(flags, control_flags, AFTER, DETAIL),
	      ELEMENTS(reserved, a_hex_int, AFTER, DETAIL, OPTIONAL));
#undef RECORD
#define RECORD struct v4l2_query_ext_ctrl
static STRUCT(an_extended_query, QUERY, UNSIGNED(step, AFTER, DETAIL),
	      SIGNED(default_value, AFTER, DETAIL), ANY_OF(flags, control_flags, AFTER, DETAIL),
	      UNSIGNED(elem_size, AFTER, DETAIL), UNSIGNED(elems, AFTER, DETAIL),
	      UNSIGNED(nr_of_dims, AFTER, DETAIL),
	      LISTED(dims, a_uint, LENGTH_IN(nr_of_dims), AFTER, DETAIL),
	      ELEMENTS(reserved, a_hex_int, AFTER, DETAIL, OPTIONAL));
#undef RECORD
#define RECORD struct v4l2_ext_control
/* The pointer shares 8 bytes with a number, in every ABI. */
SHOW(show_payload)
{
	print_buffer(view, view_word(view) == 4 ? (uint32_t)value : value, view_length(view, item));
}

PLAN(plan_payload)
{
	plan->base.address.load = (uint8_t)plan_word(plan);
	as_buffer.plan(plan, item);
}

static POINTER_TYPE(as_payload, show_payload, plan_payload);
CONDITION(has_payload, record->size)
CONDITION(has_number, !record->size)
static STRUCT(an_extended_control, MEMBER(id, as_control), UNSIGNED(size),
	      MEMBER(string, as_payload, LENGTH_IN(size), FIXED, IF(has_payload)),
	      SIGNED(value, IF(has_number)), SIGNED(value64, IF(has_number)));
#undef RECORD
#define RECORD struct v4l2_ext_controls
CONDITION(has_controls, record->count)

/* After a failure, the list is followed by the index of the control that failed. */
SHOW(show_controls)
{
	uint32_t failed = ((const RECORD *)view->record)->error_idx;

	as_array.print(view, item, value);
	if (view->time == MEMORY_AFTER && !view_succeeded(view))
		print_uint(view, ", error_idx=", failed);
}

static POINTER_TYPE(as_controls, show_controls, plan_counted_array);
#define CONTROL_LIST(...) \
	ONE_OF(ctrl_class, control_classes, BEFORE), UNSIGNED(count, BEFORE), HIDDEN(error_idx), \
		HIDDEN(request_fd), HIDDEN(reserved), \
		MEMBER(controls, as_controls, .object = &an_extended_control, LENGTH_IN(count), \
		       IF(has_controls), __VA_ARGS__)
static STRUCT(some_controls, CONTROL_LIST());
static STRUCT(a_controls_lookup, CONTROL_LIST(AFTER));

/* The kernel answers nothing to a list that it cannot read. */
SHOW(show_controls_reply)
{
	RECORD given;

	if (view_load(view, MEMORY_BEFORE, value, item->object, &given) && given.count &&
	    view_struct(view, MEMORY_BEFORE, (uintptr_t)given.controls,
			MIN(given.count, MAX(view_array_limit(view), 1)) *
				layout_size(&an_extended_control, view_dialect(view)))
		    .data)
		as_reply.print(view, item, value);
}
#undef RECORD

/* Nothing is said again of a type that has no decoder. */
SHOW(show_known_reply)
{
	uint32_t type;

	if (view_peek(view, MEMORY_BEFORE, value, &type, sizeof(type)) &&
	    (item->object == &a_format ? has_format(&(struct v4l2_format){.type = type})
				       : has_parameters(&(struct v4l2_streamparm){.type = type})))
		as_reply.print(view, item, value);
}

static POINTER_TYPE(as_controls_reply, show_controls_reply, plan_any_outcome);
static POINTER_TYPE(as_known_reply, show_known_reply, plan_pointed_object);

#define CHANGES(request, object) \
	CASE(request, IN(arg, object, .flow = FLOW_REWRITTEN), \
	     REPLY(arg, as_known_reply, object, IOCTL_ARGUMENT))
#define CONTROLS(request) \
	CASE(request, IN(arg, some_controls, .flow = FLOW_REWRITTEN), \
	     CLOSING(arg, as_controls_reply, some_controls, IOCTL_ARGUMENT))

static const struct variant cases[] = {
	EXTENDS(VIDIOC_QBUF, a_buffer),
	EXTENDS(VIDIOC_DQBUF, a_filled_buffer),
	EXTENDS(VIDIOC_QUERYBUF, a_buffer),
	EXTENDS(VIDIOC_REQBUFS, a_buffer_request),
	CASE_RETURNING(VIDIOC_CREATE_BUFS, RET(as_created),
		       ARG(arg, as_creation, .flow = FLOW_REWRITTEN)),
	SETS(VIDIOC_STREAMON, a_buffer_type),
	SETS(VIDIOC_STREAMOFF, a_buffer_type),
	GETS(VIDIOC_QUERYCAP, a_device),
	EXTENDS(VIDIOC_ENUM_FMT, a_description),
	EXTENDS(VIDIOC_G_FMT, a_format_lookup),
	CHANGES(VIDIOC_S_FMT, a_format),
	CHANGES(VIDIOC_TRY_FMT, a_format),
	GETS(VIDIOC_G_FBUF, a_frame_buffer),
	SETS(VIDIOC_S_FBUF, a_frame_buffer),
	EXTENDS(VIDIOC_G_PARM, a_stream_lookup),
	CHANGES(VIDIOC_S_PARM, a_stream),
	GETS(VIDIOC_G_STD, a_hex_u64),
	SETS(VIDIOC_S_STD, a_hex_u64),
	EXTENDS(VIDIOC_ENUMSTD, a_standard),
	EXTENDS(VIDIOC_ENUMINPUT, an_input),
	GETS(VIDIOC_G_INPUT, a_uint),
	USES(VIDIOC_S_INPUT, a_uint),
	EXTENDS(VIDIOC_G_TUNER, a_tuner_lookup),
	ANSWERS(VIDIOC_S_TUNER, a_tuner),
	EXTENDS(VIDIOC_CROPCAP, some_bounds),
	EXTENDS(VIDIOC_G_CROP, a_crop_lookup),
	SETS(VIDIOC_S_CROP, a_crop),
	EXTENDS(VIDIOC_ENUM_FRAMESIZES, a_frame_size),
	EXTENDS(VIDIOC_ENUM_FRAMEINTERVALS, a_frame_interval),
	EXTENDS(VIDIOC_G_CTRL, a_control_lookup),
	EXTENDS(VIDIOC_S_CTRL, a_control),
	EXTENDS(VIDIOC_QUERYCTRL, a_query),
	EXTENDS(VIDIOC_QUERY_EXT_CTRL, an_extended_query),
	CASE(VIDIOC_G_EXT_CTRLS, OPENING(arg, a_controls_lookup),
	     CLOSING(arg, as_any_closing, a_controls_lookup, IOCTL_ARGUMENT)),
	CONTROLS(VIDIOC_S_EXT_CTRLS),
	CONTROLS(VIDIOC_TRY_EXT_CTRLS),
};

REQUESTS(video_requests, cases);
