#include "push/disk_queue.h"

#include <gtest/gtest.h>

#include <deque>

#include "base/error.h"
#include "support/random.h"
#include "support/temporary_folder.h"

namespace jitscope::testing {
namespace {

namespace fs = std::filesystem;

constexpr size_t kQueueBlock = 4096;

TEST(DiskQueue, AgreesWithAListThroughRestarts) {
  constexpr size_t kBlocks = 8;
  const TemporaryFolder folder;
  const fs::path path = folder / "queue";
  std::optional<push::DiskQueue> queue(std::in_place, path, kBlocks * kQueueBlock);
  std::deque<std::pair<std::string, size_t>> model;  // Each query, with its blocks.
  bool is_held = false;
  Random random(1);
  for (int step = 0; step < 1000; ++step) {
    const uint64_t choice = random.below(10);
    if (choice < 5) {
      const size_t blocks = 1 + random.below(3) * random.below(5);
      size_t dropped = 0;
      if (blocks + (is_held ? model[0].second : 0) > kBlocks) {
        dropped = 1;
      } else {
        model.emplace_back(std::to_string(step), blocks);
        size_t used = 0;
        for (const auto& entry : model) used += entry.second;
        for (const size_t next = is_held ? 1 : 0; used > kBlocks; ++dropped) {
          used -= model[next].second;
          model.erase(model.begin() + static_cast<ptrdiff_t>(next));
        }
      }
      ASSERT_EQ(
          queue->add({.query = std::to_string(step), .body = std::string(blocks * kQueueBlock - 100, 'x')}),
          dropped);
    } else if (choice == 5) {
      queue.reset();
      queue.emplace(path, kBlocks * kQueueBlock);
      is_held = false;
    } else if (is_held) {
      queue->release(choice > 6);
      if (choice > 6) model.pop_front();
      is_held = false;
    } else if (!model.empty()) {
      ASSERT_EQ(queue->hold_oldest().value().query, model[0].first);
      is_held = true;
    }
    ASSERT_EQ(queue->size(), model.size());
    ASSERT_EQ(std::distance(fs::directory_iterator(path), {}), std::ssize(model));
  }
}

TEST(DiskQueue, RefusesAFolderThatIsInUseOrOpenToAll) {
  const TemporaryFolder folder;
  const fs::path path = folder / "queue";
  {
    const push::DiskQueue first(path, kQueueBlock);
    EXPECT_THROW(push::DiskQueue(path, kQueueBlock), Error);
  }
  ASSERT_TRUE(fs::create_directory(path));
  fs::permissions(path, fs::perms::all);
  EXPECT_THROW(push::DiskQueue(path, kQueueBlock), Error);
}

}  // namespace
}  // namespace jitscope::testing
