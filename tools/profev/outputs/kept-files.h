/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PROFEV_KEPT_FILES_H
#define PROFEV_KEPT_FILES_H

#include "../model/files.h"

/* The folder beside a recording: RECORDING.files/KEY/NAME. All paths are to be freed. */
char *kept_folder(const char *recording);
__u64 kept_key(const struct file *file);
char *kept_path(const char *folder, const struct file *file);

/* The copy that is there, under whichever of its names; NULL if there is none. */
char *kept_find(const char *folder, const struct file *file);

/* Makes the folder that @path is in, or takes the file and that folder away. */
bool kept_make_place(char *path);
void kept_remove(char *path);

/* Takes out all that has the form of a kept file, and @folder too if that empties it. */
void kept_clear(const char *folder);

#endif
