#include "codemap/live_map.h"

#include <array>

namespace jitscope {
namespace {

constexpr uint32_t kMaxEntries = 32;
constexpr size_t kMaxHeight = 16;
constexpr size_t kRetiredBatch = 64;

}  // namespace

// Its entries follow it in memory. Those of an inner node have a child as their value, and no size.
struct LiveMap::Node {
  uint32_t count = 0;
  uint32_t height = 0;  // 0 for a leaf.

  std::span<Range> entries() { return {reinterpret_cast<Range*>(this + 1), count}; }
  Node* child(size_t index) { return static_cast<Node*>(std::atomic_ref(entries()[index].value).load()); }

  // How many entries start at or before `address`. A scan fetches its cache lines at the same time, and has
  // no branch to mispredict.
  size_t rank(uint64_t address) {
    size_t rank = 0;
    for (const Range& entry : entries()) rank += entry.start <= address ? 1 : 0;
    return rank;
  }

  void destroy() {
    for (size_t i = 0; height > 0 && i < count; ++i) child(i)->destroy();
    operator delete(this);
  }
};

// One insertion or erasure. It frees the nodes that it made unless it is committed.
class LiveMap::Change {
 public:
  Change() = default;
  Change(const Change&) = delete;
  Change& operator=(const Change&) = delete;
  ~Change() {
    for (Node* node : std::span(made_).first(made_count_)) operator delete(node);
  }

  // The entries that the parent should have for the node that was rewritten last: none, one or two.
  std::span<const Range> result() const { return std::span(result_).first(result_count_); }

  // Makes the node or nodes that hold `old` with `added` in place of `removed` entries at `index`.
  void rewrite(std::span<const Range> old, uint32_t height, size_t index, size_t removed,
               std::span<const Range> added) {
    const std::array parts = {old.first(index), added, old.subspan(index + removed)};
    const size_t count = old.size() - removed + added.size();
    // Code mostly comes in rising order, which would leave every node half empty.
    const size_t split = count <= kMaxEntries ? count : parts[2].empty() ? kMaxEntries : count / 2;
    std::array<Range, 2> made{};
    if (count > 0) made[0] = make(parts, 0, split, height);
    if (split < count) made[1] = make(parts, split, count - split, height);
    result_ = made;
    result_count_ = count == 0 ? 0 : split < count ? 2 : 1;
  }

  void commit() { made_count_ = 0; }

 private:
  Range make(const std::array<std::span<const Range>, 3>& parts, size_t skip, size_t count, uint32_t height) {
    auto* node =
        new (operator new(sizeof(Node) + count * sizeof(Range))) Node{static_cast<uint32_t>(count), height};
    made_[made_count_++] = node;
    Range* out = node->entries().data();
    for (std::span<const Range> part : parts) {
      const size_t skipped = std::min(skip, part.size());
      const size_t taken = std::min(count, part.size() - skipped);
      out = std::uninitialized_copy_n(part.begin() + skipped, taken, out);
      skip -= skipped;
      count -= taken;
    }
    return {node->entries()[0].start, 0, node};
  }

  std::array<Node*, 2 * kMaxHeight + 1> made_;
  size_t made_count_ = 0;
  std::array<Range, 2> result_{};
  size_t result_count_ = 0;
};

LiveMap::~LiveMap() {
  if (Node* root = root_.load()) root->destroy();
  for (void* memory : retired_) operator delete(memory);
  for (void* memory : waiting_) operator delete(memory);
}

std::optional<LiveMap::Range> LiveMap::last_overlap(uint64_t start, uint64_t size) const {
  const uint64_t last = start + (size - 1);
  for (Node* node = root_.load(); node != nullptr;) {
    const size_t rank = node->rank(last);
    if (rank == 0) break;
    if (node->height > 0) {
      node = node->child(rank - 1);
      continue;
    }
    const Range& range = node->entries()[rank - 1];
    if (range.start + range.size > start) return range;
    break;
  }
  return std::nullopt;
}

void LiveMap::change(const Range& range, bool inserts) {
  struct Step {
    Node* node;
    size_t index;
  };
  std::array<Step, kMaxHeight> path;
  size_t depth = 0;
  Node* leaf = root_.load();
  for (; leaf != nullptr && leaf->height > 0; ++depth) {
    path[depth] = {leaf, std::max<size_t>(leaf->rank(range.start), 1) - 1};
    leaf = leaf->child(path[depth].index);
  }
  const std::span<const Range> entries = leaf != nullptr ? leaf->entries() : std::span<Range>();
  const size_t rank = leaf != nullptr ? leaf->rank(range.start) : 0;
  if (!inserts && (rank == 0 || entries[rank - 1].start != range.start)) return;

  Change change;
  change.rewrite(entries, 0, inserts ? rank : rank - 1, inserts ? 0 : 1, {&range, inserts ? 1U : 0U});
  size_t level = depth;
  for (; level > 0; --level) {
    const auto [node, index] = path[level - 1];
    if (change.result().size() == 1 && change.result()[0].start == node->entries()[index].start) break;
    change.rewrite(node->entries(), node->height, index, 1, change.result());
  }
  if (change.result().size() == 2) {
    if (depth + 1 == kMaxHeight) throw std::bad_alloc();
    change.rewrite({}, static_cast<uint32_t>(depth + 1), 0, 0, change.result());
  }

  void* replacement = change.result().empty() ? nullptr : change.result()[0].value;
  if (level > 0) {
    std::atomic_ref(path[level - 1].node->entries()[path[level - 1].index].value).store(replacement);
  } else {
    root_.store(static_cast<Node*>(replacement));
  }
  change.commit();
  for (; level < depth; ++level) retire(path[level].node);
  retire(leaf);
}

void LiveMap::clear() noexcept {
  if (Node* root = root_.exchange(nullptr)) retire_tree(root);
}

void LiveMap::retire_tree(Node* node) noexcept {
  for (size_t i = 0; i < node->count; ++i)
    node->height > 0 ? retire_tree(node->child(i)) : retire(node->entries()[i].value);
  retire(node);
}

void LiveMap::retire(void* memory) noexcept {
  try {
    retired_.push_back(memory);
  } catch (const std::bad_alloc&) {
    return;  // A leak does less harm than freeing it under a reader.
  }
  if (retired_.size() % kRetiredBatch != 0 || !grace_.try_advance()) return;
  for (void* old : waiting_) operator delete(old);
  waiting_.clear();
  waiting_.swap(retired_);
}

}  // namespace jitscope
