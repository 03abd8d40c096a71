#include "javascript/column_shifts.h"

#include <gtest/gtest.h>

#include <random>

#include "javascript/plan.h"

namespace jitscope::javascript {
namespace {

// Each '@' stands for a piece of code; hooks never have one.
std::vector<Place> places_of_code(std::u16string_view text, Place place) {
  std::vector<Place> places;
  for (const char16_t letter : text) {
    if (letter == '@') places.push_back(place);
    const bool ends_line = letter == '\n' || letter == u'\u2028';
    place = ends_line ? Place{place.line + 1, 1} : Place{place.line, place.column + 1};
  }
  return places;
}

TEST(ColumnShifts, LeadEachCharacterBackToItsColumn) {
  const std::vector<std::u16string> pieces = {u"@", u"@", u" ", u" /*", u"\n", u"\r\n", u"\u2028"};
  std::mt19937 random(1);
  for (int round = 0; round < 500; ++round) {
    std::u16string source;
    Plan plan{.functions = {{}}};
    for (int i = 0; i < 40; ++i) {
      while (random() % 3 == 0)
        plan.edits.push_back({static_cast<uint32_t>(source.size()), static_cast<Plan::Kind>(random() % 8)});
      source += pieces[random() % pieces.size()];
    }
    const Place start{static_cast<uint32_t>(1 + random() % 3), static_cast<uint32_t>(1 + random() % 50)};
    const std::u16string rewritten =
        plan.apply(source, std::vector<uint32_t>{static_cast<uint32_t>(round + 1)});
    const ColumnShifts shifts(rewritten, start.line, start.column);
    std::vector<Place> found = places_of_code(rewritten, start);
    for (Place& place : found) place.column = shifts.original_column(place);
    ASSERT_EQ(found, places_of_code(source, start));
    ASSERT_EQ(without_insertions(rewritten), source);
    size_t original = 0;
    for (size_t at = 0; (at = rewritten.find('@', at)) != std::u16string::npos; ++at, ++original) {
      original = source.find('@', original);
      ASSERT_EQ(shifts.original_offset(at), original);
    }
  }
}

TEST(ColumnShifts, PutAHookWhereItWasInserted) {
  const Plan plan{.functions = {{}}, .edits = {{3, Plan::Kind::enter}}};
  const ColumnShifts shifts(plan.apply(u"abcdef", std::vector<uint32_t>{1}));
  EXPECT_EQ(shifts.original_column({1, 20}), 4U);
}

}  // namespace
}  // namespace jitscope::javascript
