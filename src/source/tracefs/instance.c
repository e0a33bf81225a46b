#include "source/tracefs/instance.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <tracefs.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/file.h"
#include "host/proc.h"
#include "source/tracefs/error_log.h"
#include "source/tracefs/janitor.h"
#include "source/tracefs/mount.h"

struct known_event {
	char *system;
	char *name;
	int id;
	unsigned uses;
	bool is_announced;
};

struct instance {
	struct tracefs_instance *handle;
	struct janitor janitor;
	const char *tracefs;
	char *path;
	struct notes notes;
	struct known_event *events;
	size_t event_count;
	bool is_trial;
};

static bool make_directory(struct instance *instance, struct error *error)
{
	int claim = janitor_begin_claim(instance->tracefs);

	instance->handle = tracefs_instance_create(instance->janitor.name);
	janitor_end_claim(&instance->janitor, instance->tracefs, claim);
	if (!instance->handle)
		return tracefs_refused(error, "cannot create a tracefs instance");
	instance->path = xasprintf("%s/instances/%s", instance->tracefs, instance->janitor.name);
	return true;
}

struct instance *instance_create(struct error *error)
{
	const char *tracefs = tracefs_locate(error);

	if (!tracefs)
		return NULL;
	struct instance *instance = xcalloc(1, sizeof(*instance));

	instance->tracefs = tracefs;
	if (janitor_start(&instance->janitor, tracefs, error) && make_directory(instance, error))
		return instance;
	instance_destroy(instance);
	return NULL;
}

struct instance *instance_create_trial(const struct instance *owner)
{
	struct instance *trial = xcalloc(1, sizeof(*trial));

	trial->is_trial = true;
	trial->janitor = owner->janitor;
	trial->tracefs = owner->tracefs;
	trial->path = xasprintf("%s" TRIAL_SUFFIX, owner->path);
	trial->handle = tracefs_instance_create(strrchr(trial->path, '/') + 1);
	if (trial->handle)
		return trial;
	instance_destroy(trial);
	return NULL;
}

void instance_destroy(struct instance *instance)
{
	if (!instance)
		return;
	/* A pid namespace often ends with us, and would take the janitor with it. */
	if (!instance->is_trial)
		janitor_release(&instance->janitor, proc_in_pid_namespace());
	else
		janitor_remove_trial(instance->tracefs, instance->janitor.name);
	for (size_t i = 0; i < instance->event_count; i++) {
		free(instance->events[i].system);
		free(instance->events[i].name);
	}
	free(instance->events);
	tracefs_instance_free(instance->handle);
	free(instance->path);
	free(instance);
}

void instance_set_notes(struct instance *instance, const struct notes *notes)
{
	instance->notes = *notes;
}

const struct notes *instance_notes(const struct instance *instance)
{
	return &instance->notes;
}

const char *instance_name(const struct instance *instance)
{
	return instance->janitor.name;
}

const char *instance_tracefs(const struct instance *instance)
{
	return instance->tracefs;
}

pid_t instance_janitor(const struct instance *instance)
{
	return instance->janitor.pid;
}

void instance_kill_at_end(const struct instance *instance, pid_t whom)
{
	janitor_kill_at_end(&instance->janitor, whom);
}

bool instance_has(const struct instance *instance, const char *file)
{
	return tracefs_file_exists(instance->handle, file);
}

bool instance_read(const struct instance *instance, const char *file, struct text *out)
{
	return file_read(out, "%s/%s", instance->path, file);
}

int instance_open(const struct instance *instance, const char *file, int flags)
{
	char *path = xasprintf("%s/%s", instance->path, file);
	int fd = open(path, flags | O_CLOEXEC);

	free(path);
	return fd;
}

static bool write_failed(const char *file, struct error *error)
{
	char *what = xasprintf("cannot write %s in tracefs", file);

	tracefs_refused(error, what);
	free(what);
	return false;
}

bool instance_write(struct instance *instance, const char *file, const char *value,
		    struct error *error)
{
	return tracefs_instance_file_write(instance->handle, file, value) >= 0 ||
	       write_failed(file, error);
}

bool instance_append(struct instance *instance, const char *file, const char *value,
		     struct error *error)
{
	return tracefs_instance_file_append(instance->handle, file, value) >= 0 ||
	       write_failed(file, error);
}

static void clear_error_log(const char *directory)
{
	char *path = xasprintf("%s/error_log", directory);
	int fd = open(path, O_WRONLY | O_TRUNC | O_CLOEXEC);

	if (fd >= 0)
		close(fd);
	free(path);
}

/*
 * Words a refusal with the reason in the error_log of directory, if there is one. A log can only
 * be cleared as a whole, so our entry stays if somebody else's is there too.
 */
static bool refused(const char *directory, const char *what, const char *command,
		    struct error *error)
{
	int code = errno;
	struct text log = {0};
	struct text reason = {0};

	file_read(&log, "%s/error_log", directory);
	if (error_log_is_only_about(log.data, command))
		clear_error_log(directory);
	errno = code;
	if (error_log_explain(&reason, log.data, command))
		error_set(error, "%s: %s", what, text_string(&reason));
	else
		tracefs_refused(error, what);
	text_free(&log);
	text_free(&reason);
	return false;
}

bool instance_define(struct instance *instance, const char *definition, struct error *error)
{
	/* Only ever append: truncating this file deletes everybody's probes. */
	return tracefs_instance_file_append(NULL, "dynamic_events", definition) >= 0 ||
	       refused(instance->tracefs, "the kernel refused the probe", definition, error);
}

bool event_exists(const struct instance *instance, const char *system, const char *name)
{
	return tracefs_event_file_exists(instance->handle, system, name, "format");
}

static struct known_event *find_event(const struct instance *instance, const char *system,
				      const char *name)
{
	for (size_t i = instance->event_count; i--;) {
		struct known_event *event = &instance->events[i];

		if (!strcmp(event->name, name) && !strcmp(event->system, system))
			return event;
	}
	return NULL;
}

static void post_format(struct instance *instance, const char *system, const struct text *format)
{
	struct text note = {0};

	if (!instance->notes.post)
		return;
	text_add(&note, system, strlen(system) + 1);
	text_add(&note, format->data, format->len);
	notes_post(&instance->notes, NOTE_FORMAT, note.data, note.len);
	text_free(&note);
}

static struct known_event *learn_event(struct instance *instance, const char *system,
				       const char *name, const char *id)
{
	ARRAY_PUSH(instance->events, instance->event_count,
		   (struct known_event){xstrdup(system), xstrdup(name),
					.id = (int)strtol(id, NULL, 10)});
	return &instance->events[instance->event_count - 1];
}

int event_find_id(struct instance *instance, const char *system, const char *name)
{
	const struct known_event *known = find_event(instance, system, name);
	struct text id = {0};

	if (!known && file_read(&id, "%s/events/%s/%s/id", instance->path, system, name))
		known = learn_event(instance, system, name, id.data);
	text_free(&id);
	return known ? known->id : -1;
}

int event_announce(struct instance *instance, const char *system, const char *name,
		   struct error *error)
{
	struct known_event *known = find_event(instance, system, name);
	struct text format = {0};

	if (known && known->is_announced)
		return known->id;
	bool read = file_read(&format, "%s/events/%s/%s/format", instance->path, system, name);
	const char *line = read ? strstr(format.data, "\nID: ") : NULL;

	if (line) {
		if (!known)
			known = learn_event(instance, system, name, line + strlen("\nID: "));
		known->is_announced = true;
		post_format(instance, system, &format);
	} else {
		error_set(error, "this kernel has no event %s:%s", system, name);
	}
	text_free(&format);
	return line ? known->id : -1;
}

static bool switch_event(struct instance *instance, const char *system, const char *name, bool on,
			 struct error *error)
{
	if (tracefs_event_file_write(instance->handle, system, name, "enable", on ? "1" : "0") >= 0)
		return true;
	char *what = xasprintf("cannot turn %s the event %s:%s", on ? "on" : "off", system, name);

	tracefs_refused(error, what);
	free(what);
	return false;
}

bool event_enable(struct instance *instance, const char *system, const char *name,
		  struct error *error)
{
	return event_announce(instance, system, name, error) >= 0 &&
	       event_enable_quietly(instance, system, name, error);
}

bool event_enable_quietly(struct instance *instance, const char *system, const char *name,
			  struct error *error)
{
	struct known_event *event = find_event(instance, system, name);

	if (!event->uses && !switch_event(instance, system, name, true, error))
		return false;
	event->uses++;
	return true;
}

bool event_disable(struct instance *instance, const char *system, const char *name,
		   struct error *error)
{
	struct known_event *event = find_event(instance, system, name);

	if (!event || !event->uses || --event->uses)
		return true;
	return switch_event(instance, system, name, false, error);
}

bool event_in_use(const struct instance *instance, const char *system, const char *name)
{
	const struct known_event *event = find_event(instance, system, name);

	return event && event->uses;
}

bool event_filter(struct instance *instance, const char *system, const char *name,
		  const char *filter, struct error *error)
{
	const char *value = filter ? filter : "0";

	return tracefs_event_file_write(instance->handle, system, name, "filter", value) >= 0 ||
	       refused(instance->path, "the kernel refused the filter", value, error);
}

bool event_trigger(struct instance *instance, const char *system, const char *name,
		   const char *trigger, struct error *error)
{
	return tracefs_event_file_append(instance->handle, system, name, "trigger", trigger) >= 0 ||
	       refused(instance->path, "the kernel refused the trigger", trigger, error);
}
