/* What `explain --as` prints. */
#ifndef CONVGEN_TOOLS_REPORT_TRANSLATION_H
#define CONVGEN_TOOLS_REPORT_TRANSLATION_H

#include "base/json.h"
#include "tools/translate/recipe.h"

struct text report_recipe(const struct recipe *recipe);
json_t *recipe_json(const struct recipe *recipe);

/* Where its results may not be the source's. */
struct warnings recipe_warnings(const struct recipe *recipe);

#endif
