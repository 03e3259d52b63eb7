/* scales.h - time scales and the small parameter, as part of a page. */
#ifndef SKID_RENDER_SCALES_H
#define SKID_RENDER_SCALES_H

#include "perturb/scales.h"
#include "render/page.h"

/* Adds a section, and the keys time_scales, small_parameter, small_parameter_value,
 * small_parameter_limit and outside_range. */
void skid_render_scales(skid_page *page, const skid_scales *scales);

#endif
