/* Each a struct python_layout. tests/tools/python-layouts writes this from CPython's headers. */
#pragma once

#define PYTHON_LAYOUT_COUNT 6
/* clang-format off */
#define PYTHON_LAYOUTS { \
	{.version = 9, .thread_id = 176, .code_size = 176, .type_size = 880, \
	 .thread_frame = 24, .frame_previous = 24, .frame_code = 32, \
	 .frame_instruction = 104, .instruction_unit = 1, .code_lines = 120, \
	 .code_name = 112, .code_file = 104, .code_first_line = 40, .ascii_size = 48, \
	 .compact_size = 72}, \
	{.version = 10, .thread_id = 176, .code_size = 176, .type_size = 888, \
	 .thread_frame = 24, .frame_previous = 24, .frame_code = 32, \
	 .frame_instruction = 96, .instruction_unit = 2, .thread_call = 48, \
	 .call_previous = 8, .code_lines = 120, .code_name = 112, .code_file = 104, \
	 .code_first_line = 40, .ascii_size = 48, .compact_size = 72}, \
	{.version = 11, .thread_id = 152, .code_size = 184, .code_traceable = 168, \
	 .frame_previous = 48, .frame_owner = 69, .generator_owner = 1, .thread_call = 56, \
	 .call_frame = 8, .call_previous = 16, .frame_code = 32, .frame_instruction = 56, \
	 .frame_is_entry = 68, .code_lines = 136, .code_name = 120, .code_file = 112, \
	 .code_first_line = 72, .ascii_size = 48, .compact_size = 72}, \
	{.version = 12, .thread_id = 136, .code_size = 192, .code_traceable = 176, \
	 .frame_previous = 8, .frame_owner = 70, .generator_owner = 1, .thread_call = 56, \
	 .call_frame = 0, .call_previous = 8, .frame_code = 0, .frame_instruction = 56, \
	 .entry_owner = 3, .code_lines = 136, .code_name = 120, .code_file = 112, \
	 .code_first_line = 68, .ascii_size = 40, .compact_size = 56}, \
	{.version = 13, .thread_id = 152, .code_size = 200, .code_traceable = 184, \
	 .frame_previous = 8, .frame_owner = 70, .generator_owner = 1, .thread_frame = 72, \
	 .frame_code = 0, .frame_instruction = 56, .entry_owner = 3, .code_lines = 136, \
	 .code_name = 120, .code_file = 112, .code_first_line = 68, .ascii_size = 40, \
	 .compact_size = 56}, \
	{.version = 14, .thread_id = 152, .code_size = 208, .code_traceable = 192, \
	 .frame_previous = 8, .frame_owner = 74, .generator_owner = 1, .thread_frame = 72, \
	 .frame_code = 0, .frame_instruction = 56, .entry_owner = 3, .code_lines = 136, \
	 .code_name = 120, .code_file = 112, .code_first_line = 68, .ascii_size = 40, \
	 .compact_size = 56}, \
}
/* clang-format on */
