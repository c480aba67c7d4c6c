/* A network as a spec and its .npy files, in the folder that -o names. */
#ifndef CONVGEN_CLI_FOLDER_H
#define CONVGEN_CLI_FOLDER_H

#include "cli/commands.h"

/* Refuses a job that was given a spec. */
bool require_model(const struct job *job, const char *command);

/* The spec's paths become those of the files. */
bool write_folder(struct job *job, const struct model *model);

#endif
