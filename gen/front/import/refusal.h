/* The one message that lists all of a model's blockers, and says what may help. */
#ifndef CONVGEN_FRONT_IMPORT_REFUSAL_H
#define CONVGEN_FRONT_IMPORT_REFUSAL_H

#include "front/import/blockers.h"

/* `cut` lists the tensors that the model could end at. `chose_shapes` says that its sizes are not all the file's own.
 */
struct text describe_blockers(const struct blockers *blockers, const json_t *cut, bool chose_shapes);

/* An error has room only for so many of the message's lines. */
void abridge_refusal(const struct text *message, convgen_error *error);

#endif
