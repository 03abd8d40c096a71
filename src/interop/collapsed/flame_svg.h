#pragma once

// Draws a flame graph as SVG.

#include "analysis/cpu/flame_tree.h"

namespace jitscope::interop {

struct FlameStyle {
  std::string title;
  std::string unit;            // Of the amounts.
  bool is_difference = false;  // Boxes are coloured by their change, and not by their tier.
};

// A picture without a script, so that it shows wherever an image does. Each box has a tooltip.
std::string flame_svg(const analysis::Profile& profile, const analysis::FlameTree& boxes,
                      const FlameStyle& style);

// In degrees, or none for grey. A name that is no known tier gets one by its hash.
std::optional<int> hue_of_tier(std::string_view tier);

}  // namespace jitscope::interop
