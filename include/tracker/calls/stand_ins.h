/*
 * Takes in the threads that arrive by name or cgroup. While BPF stands in for tracefs, it turns
 * each of those records into the event that it stands for, and holds back any that tracefs has too.
 */
#pragma once

#include "tracker/decoder.h"

extern const struct decoder stand_ins_decoder;
