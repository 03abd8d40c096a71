#include "format/sample_block.h"

#include <algorithm>

namespace jitscope::format {
namespace {

// These two bound the tree's memory, and how long the loss of a block is felt: about a minute.
constexpr uint32_t kFullTree = 1U << 17;
constexpr uint32_t kBlocksOfTree = 256;
constexpr size_t kFullBlock = 1U << 16;

constexpr uint32_t kMaxNodes = 2 * kFullTree;
constexpr uint32_t kMaxSteps = 12;  // Outwards from the track's last stack.
constexpr uint32_t kLostNode = kMaxNodes;

constexpr unsigned kWeightScale = 3;
constexpr unsigned kSteadyTimeScale = 3;
constexpr unsigned kTimeScale = 10;
constexpr unsigned kStepScale = 2;
constexpr unsigned kFrameCountScale = 2;

}  // namespace

void SampleBlockWriter::add(const Sample& sample, uint64_t position) {
  const SampleHead& head = sample.head;
  // No unwinder gives so many.
  const auto frames = std::span(sample.frames).last(std::min<size_t>(sample.frames.size(), kFullTree));
  const SampleTrack key{head.tid, head.state,
                        frames.size() < sample.frames.size() ? StackEnd::truncated : head.end,
                        head.time % kSampleResolution != 0 || head.weight % kSampleResolution != 0};
  if (block_.count++ == 0) block_.time = time_ = head.time;
  heads_.number(position - std::exchange(position_, position), 0);
  Track& track = write_track(key);

  const uint64_t time = head.time / key.unit();
  const uint64_t weight = head.weight / key.unit();
  heads_.number(zigzag(weight - std::exchange(track.weight, weight)), kWeightScale);
  // A thread that never rests is sampled again after just its weight.
  const uint64_t steady = zigzag(time - std::exchange(track.time, time) - weight);
  const uint64_t elapsed = zigzag(time - std::exchange(time_, head.time) / key.unit());
  if (heads_.flag(number_size(steady, kSteadyTimeScale) <= number_size(elapsed, kTimeScale))) {
    heads_.number(steady, kSteadyTimeScale);
  } else {
    heads_.number(elapsed, kTimeScale);
  }
  write_stack(frames, track);
}

SampleBlockWriter::Track& SampleBlockWriter::write_track(const SampleTrack& key) {
  const auto count = static_cast<uint32_t>(tracks_.size());
  const auto [entry, is_new] = track_numbers_.try_emplace(key, count);
  if (count > 0 && heads_.flag(entry->second != track_))
    heads_.choice(entry->second - (entry->second > track_ ? 1 : 0), count);
  if (is_new) {
    block_.tracks.push_back(key);
    tracks_.push_back({.weight = count > 0 ? tracks_.back().weight : 0});
  }
  track_ = entry->second;
  return tracks_[track_];
}

void SampleBlockWriter::write_stack(std::span<const Address> frames, Track& track) {
  const size_t shared =
      std::mismatch(frames.begin(), frames.end(), track.frames.begin(), track.frames.end()).first -
      frames.begin();
  const size_t steps = track.frames.size() - shared;
  track.frames.resize(shared);
  track.frames.insert(track.frames.end(), frames.begin() + static_cast<std::ptrdiff_t>(shared), frames.end());
  std::vector<uint32_t>& nodes = track.nodes;
  nodes.resize(shared);
  const auto innermost = [&] { return nodes.empty() ? 0 : nodes.back(); };
  while (nodes.size() < frames.size()) {
    const uint32_t child = tree_.find(innermost(), frames[nodes.size()]);
    if (child == 0) break;
    nodes.push_back(child);
  }
  if (heads_.flag(nodes.size() == shared && steps <= kMaxSteps)) {
    heads_.number(steps, kStepScale);
  } else {
    heads_.choice(innermost(), tree_.size());
  }
  heads_.number(frames.size() - nodes.size(), kFrameCountScale);
  while (nodes.size() < frames.size()) nodes.push_back(tree_.add(innermost(), frames[nodes.size()], frames_));
}

bool SampleBlockWriter::is_full() const {
  return tree_.size() >= kFullTree || heads_.size() + frames_.size() >= kFullBlock;
}

std::string SampleBlockWriter::take() {
  const std::string heads = heads_.take();
  const std::string frames = frames_.take();
  SampleBlock block = std::exchange(block_, {block_.tree, tree_.size()});
  block.heads = heads;
  block.frames = frames;
  track_numbers_.clear();
  tracks_.clear();
  position_ = 0;
  if (++blocks_of_tree_ == kBlocksOfTree || tree_.size() >= kFullTree) start_tree();
  std::string payload;
  encode(payload, block);
  return payload;
}

void SampleBlockWriter::start_tree() {
  tree_.clear();
  blocks_of_tree_ = 0;
  block_ = {block_.tree + 1, tree_.size()};
}

bool SampleBlockReader::start(std::string_view payload) {
  const uint64_t last_tree = std::exchange(block_, {}).tree;
  left_ = 0;
  const bool ok = decode_record(payload, block_) && block_.nodes > 0 && block_.nodes <= kMaxNodes;
  if (!ok || block_.tree != last_tree || block_.nodes < tree_.size()) tree_.clear();
  if (!ok) return false;
  nodes_ = static_cast<uint32_t>(block_.nodes);
  heads_ = BitReader(block_.heads);
  frames_ = BitReader(block_.frames);
  tracks_.clear();
  track_ = 0;
  left_ = block_.count;
  time_ = block_.time;
  position_ = heads_.number(0);
  return true;
}

bool SampleBlockReader::read(StoredSample& sample) {
  const uint64_t left = std::exchange(left_, 0);
  const auto count = static_cast<uint32_t>(tracks_.size());
  if (count > 0 && heads_.flag()) {
    const uint32_t other = heads_.choice(count);
    track_ = other + (other >= track_ ? 1 : 0);
  }
  if (track_ >= block_.tracks.size()) return false;
  if (track_ == count) tracks_.push_back({.weight = count > 0 ? tracks_.back().weight : 0});
  const SampleTrack& key = block_.tracks[track_];
  Track& track = tracks_[track_];

  track.weight += unzigzag(heads_.number(kWeightScale));
  track.time = heads_.flag() ? track.time + track.weight + unzigzag(heads_.number(kSteadyTimeScale))
                             : (key.in_nanoseconds ? time_ : time_ / kSampleResolution) +
                                   unzigzag(heads_.number(kTimeScale));
  time_ = track.time * key.unit();
  if (!read_stack(track)) {
    tree_.clear();
    return false;
  }
  if (track.node == kLostNode) ++lost_stacks_;
  sample = {{time_, key.tid, track.weight * key.unit(), key.state, key.end},
            &tree_,
            track.node != kLostNode ? track.node : 0};
  left_ = left - 1;
  if (left_ > 0) position_ += heads_.number(0);
  return true;
}

bool SampleBlockReader::read_stack(Track& track) {
  if (heads_.flag()) {
    uint64_t steps = heads_.number(kStepScale);
    if (steps > kMaxSteps) return false;
    for (; steps > 0 && track.node != kLostNode; --steps) track.node = tree_.parent_of(track.node);
  } else {
    track.node = heads_.choice(nodes_);
    if (track.node >= tree_.size()) track.node = kLostNode;
  }
  const uint64_t added = heads_.number(kFrameCountScale);
  if (added > kMaxNodes - nodes_) return false;
  if (nodes_ == tree_.size()) {
    for (uint64_t i = 0; i < added && frames_.ok(); ++i) track.node = tree_.read_child(track.node, frames_);
  } else if (added > 0) {
    track.node = kLostNode;
  }
  nodes_ += static_cast<uint32_t>(added);
  return heads_.ok() && frames_.ok();
}

}  // namespace jitscope::format
