/* shadow.h - the verdict on the long run, as a page. */
#ifndef SKID_RENDER_SHADOW_H
#define SKID_RENDER_SHADOW_H

#include "perturb/shadow.h"
#include "render/page.h"

void skid_render_shadow(skid_page *page, const skid_shadow *shadow);

#endif
