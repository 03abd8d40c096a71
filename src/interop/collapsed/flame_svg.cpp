#include "interop/collapsed/flame_svg.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <queue>

#include "analysis/cpu/attribution.h"
#include "analysis/model/amount_text.h"
#include "analysis/model/text.h"
#include "base/error.h"
#include "format/crc32.h"
#include "interop/output/exporters.h"

namespace jitscope::interop {
namespace {

using namespace analysis;

constexpr double kWidth = 1200;
constexpr double kMargin = 10;
constexpr double kTop = 56;
constexpr double kRow = 17;
constexpr double kLetter = 6.7;
constexpr double kLeastWidth = 0.2;
constexpr size_t kMaxBoxes = 30'000;  // A browser takes seconds for these, and fails with a million.
constexpr size_t kMaxNameSize = 1000;

std::string escaped(std::string_view text) {
  std::string result;
  for (const char letter : printable(text))
    result += letter == '<'   ? "&lt;"
              : letter == '>' ? "&gt;"
              : letter == '&' ? "&amp;"
                              : std::string(1, letter);
  // XML has no way to write these two.
  for (const std::string_view bad : {"\uFFFE", "\uFFFF"}) {
    for (size_t at = 0; (at = result.find(bad, at)) != std::string::npos;)
      result.replace(at, bad.size(), "\uFFFD");
  }
  return result;
}

std::string cut_to(const std::string& name, size_t room) {
  if (name.size() <= room) return name;
  for (--room; room > 0 && (name[room] & 0xc0) == 0x80;) --room;
  return name.substr(0, room) + "…";
}

std::string color_of(std::optional<int> hue, int lightness) {
  return fmt::format("hsl({},{}%,{}%)", hue.value_or(0), hue ? 70 : 0, lightness);
}

class FlameWriter {
 public:
  FlameWriter(const Profile& profile, const FlameTree& boxes, const FlameStyle& style)
      : profile_(profile), boxes_(boxes), style_(style), scale_((kWidth - 2 * kMargin) / boxes[0].width) {}

  std::string write() {
    // By name, so that two pictures of one program are alike.
    std::vector<std::vector<uint32_t>> children(boxes_.size());
    for (uint32_t id = 1; id < boxes_.size(); ++id) {
      if (boxes_[id].width * scale_ >= kLeastWidth) children[boxes_[id].parent].push_back(id);
    }
    const std::vector<bool> is_drawn = widest_boxes(children);
    std::vector<std::pair<double, size_t>> places(boxes_.size(), {kMargin, 0});  // Left edge and depth.
    size_t deepest = 0;
    for (uint32_t id = 0; id < boxes_.size(); ++id) {
      auto [left, depth] = places[id];
      if (id > 0 && depth == 0) continue;
      write_box(id, left, kTop + kRow * static_cast<double>(depth));
      deepest = std::max(deepest, depth);
      std::stable_sort(children[id].begin(), children[id].end(), [&](uint32_t a, uint32_t b) {
        return profile_.functions[boxes_[a].function] < profile_.functions[boxes_[b].function];
      });
      double rest = 0;
      for (const uint32_t child : children[id]) {
        if (!is_drawn[child]) {
          rest += boxes_[child].width;
          continue;
        }
        places[child] = {left, depth + 1};
        left += boxes_[child].width * scale_;
      }
      if (rest == 0) continue;
      write_rest(rest, left, kTop + kRow * static_cast<double>(depth + 1));
      deepest = std::max(deepest, depth + 1);
    }
    write_legend();
    // Without a title of its own at the start, Chrome searches the whole picture for one at each box.
    return fmt::format(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{0}\" height=\"{1}\" viewBox=\"0 0 {0} {1}\" "
        "font-family=\"monospace\" font-size=\"11\">\n"
        "<title>{3}</title>\n"
        "<style>g:hover rect{{stroke:#000}}text{{pointer-events:none;white-space:pre}}</style>\n"
        "<rect width=\"100%\" height=\"100%\" fill=\"#fff\"/>\n"
        "<text x=\"{2}\" y=\"22\" font-size=\"14\" font-weight=\"bold\">{3}</text>\n{4}</svg>\n",
        kWidth, kTop + kRow * static_cast<double>(deepest + 1) + kMargin, kMargin, escaped(style_.title),
        body_);
  }

 private:
  static constexpr int kRed = 5;
  static constexpr int kBlue = 215;
  static constexpr int kRestLightness = 60;

  // Among boxes of one width the outer ones come first, so that equal stacks are cut at one depth.
  std::vector<bool> widest_boxes(const std::vector<std::vector<uint32_t>>& children) const {
    std::vector<bool> is_drawn(boxes_.size());
    std::priority_queue<std::tuple<double, int64_t, uint32_t>> pending;  // Width, minus the depth, and id.
    pending.emplace(boxes_[0].width, 0, 0);
    for (size_t count = 0; count < kMaxBoxes && !pending.empty(); ++count) {
      const auto [width, height, id] = pending.top();
      pending.pop();
      is_drawn[id] = true;
      for (const uint32_t child : children[id]) pending.emplace(boxes_[child].width, height - 1, child);
    }
    return is_drawn;
  }

  std::string fill_of(uint32_t id) {
    const FlameBox& box = boxes_[id];
    if (style_.is_difference && box.change.is_real()) {
      const double change = box.change.difference();
      const double share = std::abs(change) / std::max(box.change.before.value, box.change.after.value);
      return color_of(change > 0 ? kRed : kBlue, 90 - static_cast<int>(30 * share));
    }
    if (id == 0 || style_.is_difference) return color_of(std::nullopt, 88);
    const Function& function = profile_.functions[box.function];
    const int lightness = 70 + static_cast<int>(format::crc32(function.name) % 10);
    if (profile_.is_imported())
      return color_of(hue_of_tier(function.file.empty() ? function.name : function.file), lightness);
    tiers_.insert(box.tier);
    return color_of(hue_of_tier(box.tier), lightness);
  }

  std::string tooltip_of(const FlameBox& box) const {
    const Change& change = box.change;
    const std::string amount = amount_text(change.after.value, style_.unit);
    if (!style_.is_difference) {
      return fmt::format("{}, {:.2f}%{}{}", amount, 100 * box.width / boxes_[0].width,
                         box.tier.empty() || profile_.is_imported() ? "" : ", ",
                         profile_.is_imported() ? "" : box.tier);
    }
    return fmt::format("{} to {}, {}{}", amount_text(change.before.value, style_.unit), amount,
                       change_text(change.difference(), style_.unit),
                       change.is_real() || change.difference() == 0 ? "" : ", within noise");
  }

  void write_box(uint32_t id, double left, double top) {
    const FlameBox& box = boxes_[id];
    write_box(id == 0 ? "all" : distinct_name(profile_.functions[box.function]), tooltip_of(box), fill_of(id),
              {left, top}, box.width * scale_);
  }

  // Without it, the time of callees that are not drawn would look like the caller's own.
  void write_rest(double amount, double left, double top) {
    has_rest_ = true;
    write_box("[more frames]", fmt::format("{:.2f}%", 100 * amount / boxes_[0].width),
              color_of(std::nullopt, kRestLightness), {left, top}, amount * scale_);
  }

  void write_box(const std::string& name, const std::string& tooltip, const std::string& fill,
                 std::pair<double, double> corner, double width) {
    const auto [left, top] = corner;
    body_ += fmt::format(
        R"svg(<g><title>{} ({})</title><rect x="{:.2f}" y="{}" width="{:.2f}" height="{}" fill="{}"/>)svg",
        escaped(cut_to(name, kMaxNameSize)), escaped(tooltip), left, top, width > 2 ? width - 0.5 : width,
        kRow - 1, fill);
    if (const auto room = static_cast<size_t>(std::max(width - 6, 0.0) / kLetter); room >= 3)
      body_ += fmt::format(R"(<text x="{:.2f}" y="{}">{}</text>)", left + 3, top + 12,
                           escaped(cut_to(name, room)));
    body_ += "</g>\n";
  }

  void write_legend() {
    double left = kMargin;
    const auto add = [&](std::string_view label, const std::string& fill) {
      body_ += fmt::format(
          R"(<rect x="{}" y="35" width="10" height="10" fill="{}"/><text x="{}" y="44">{}</text>)", left,
          fill, left + 14, escaped(label));
      left += 28 + kLetter * static_cast<double>(label.size());
    };
    for (const std::string_view tier : tiers_) add(tier, color_of(hue_of_tier(tier), 74));
    if (has_rest_) add("more frames than fit; see --focus", color_of(std::nullopt, kRestLightness));
    if (!style_.is_difference) return;
    add("more", color_of(kRed, 70));
    add("less", color_of(kBlue, 70));
    add("the same, or within noise. Widths are those of the new profile", color_of(std::nullopt, 88));
  }

  const Profile& profile_;
  const FlameTree& boxes_;
  const FlameStyle& style_;
  double scale_;
  std::string body_;
  std::set<std::string_view> tiers_;
  bool has_rest_ = false;
};

}  // namespace

std::optional<int> hue_of_tier(std::string_view tier) {
  // Generated code goes from red to green as it gets faster.
  static const std::map<std::string_view, std::optional<int>> hues = {{"interpreter", 8},
                                                                      {"baseline", 36},
                                                                      {"unoptimized", 36},
                                                                      {"maglev", 72},
                                                                      {"turbofan", 130},
                                                                      {"ion", 130},
                                                                      {"optimized", 130},
                                                                      {"jit", 130},
                                                                      {"aot", 95},
                                                                      {"builtin", 180},
                                                                      {"stub", 180},
                                                                      {"trampoline", 180},
                                                                      {"wrapper", 165},
                                                                      {"baseline-interpreter", 20},
                                                                      {"regexp", 55},
                                                                      {tier::kNative, 215},
                                                                      {tier::kCompiler, 268},
                                                                      {tier::kGc, 322},
                                                                      {tier::kSdk, 240},
                                                                      {tier::kUnknown, std::nullopt},
                                                                      {tier::kWaiting, std::nullopt},
                                                                      {tier::kRunnable, std::nullopt}};
  const auto known = hues.find(tier);
  return known != hues.end() ? known->second : static_cast<int>(format::crc32(tier) % 200);
}

std::string flame_svg(const Profile& profile, const FlameTree& boxes, const FlameStyle& style) {
  if (boxes[0].width == 0) throw Error("there is nothing to draw: the selection is empty");
  return FlameWriter(profile, boxes, style).write();
}

std::string export_svg(const Profile& profile) {
  return flame_svg(profile, flames_of_samples(profile),
                   {fmt::format("{}: {}", profile.measure.name, fmt::join(profile.session.command, " ")),
                    profile.measure.unit});
}

}  // namespace jitscope::interop
