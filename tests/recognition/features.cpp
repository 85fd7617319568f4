#include <striate/recognition.hpp>

#include "pictures.hpp"

namespace {

/// Pearson's r of two arrays in double, or 0 if either is flat.
double pearson(const Exact& a, const Exact& b) {
  const Array<double> x = a.array() - a.mean();
  const Array<double> y = b.array() - b.mean();
  const bool varies = a.minCoeff() < a.maxCoeff() && b.minCoeff() < b.maxCoeff();
  return varies ? (x * y).sum() / std::sqrt(x.square().sum() * y.square().sum()) : 0;
}

/// H of the joint values of some columns of zeros and ones, with or without the class, by counting.
double joint_entropy(const Matrix<float>& x, const std::vector<Index>& columns,
                     const Labels& labels = {}) {
  std::map<Index, double> counts;
  for (Index i = 0; i < x.rows(); ++i) {
    Index key = labels.empty() ? 0 : labels.data()[i];
    for (const Index j : columns) key = 2 * key + std::lround(x(i, j));
    counts[key] += 1 / static_cast<double>(x.rows());
  }
  double bits = 0;
  for (const auto& entry : counts) bits -= entry.second * std::log2(entry.second);
  return bits;
}

}  // namespace

TEST_CASE("a fragment's scores are Pearson's r, by the direct sums and by the FFT") {
  Random random(1);
  for (int round = 0; round < 10; ++round) {
    const Index height = round == 0 ? 600 : 2 + random.below(60);
    const Index width = 2 + random.below(60);
    Picture image = white(height, width, random.bits(), 100);
    detail::pixels(image).topLeftCorner(height / 2, width / 2).setConstant(103);
    std::vector<Picture> patterns;
    std::vector<Fragment> fragments;
    for (int k = 0; k < 3; ++k) {
      patterns.push_back(white(std::min(height, 2 + random.below(12)),
                               std::min(width, 3 + random.below(12)), random.bits()));
      fragments.emplace_back(Picture(7 * patterns.back() + 3));
    }
    const auto maps = FragmentBank(fragments)(image);
    for (std::size_t k = 0; k < 3; ++k) {
      const Exact all = matrix_of(image);
      const Exact pattern = matrix_of(patterns[k]);
      Exact truth(height - pattern.rows() + 1, width - pattern.cols() + 1);
      for (Index i = 0; i < truth.size(); ++i) {
        truth(i) = pearson(
            pattern, all.block(i % truth.rows(), i / truth.rows(), pattern.rows(), pattern.cols()));
      }
      CHECK(gap(matrix_of(maps[k]), truth) < 1e-4);
      CHECK(fragments[k].score(image) == near(truth.maxCoeff(), 1e-4));
      const Index top = random.below(truth.rows());
      const Index cols = 1 + random.below(truth.cols());
      fragments[k].near = Region{top, -4, 1000, cols + 4};
      CHECK(fragments[k].score(image) ==
            near(truth.bottomLeftCorner(truth.rows() - top, cols).maxCoeff(), 1e-4));
    }
  }
}

TEST_CASE("flat windows, flat fragments and fragments that do not fit have defined scores") {
  const Picture image = white(20, 30);
  Fragment piece(cropped(image, 4, 9, 8, 8));
  CHECK(piece.score(Picture(0.001F * image + 2)) == near(1, 1e-4));
  CHECK(piece(image));
  CHECK(piece.score(flat(20, 30, 0.3)) == 0);
  CHECK(Fragment(flat(4, 4, 2)).score(image) == 0);
  CHECK(piece.score(white(7, 50)) == -1);
  CHECK(!piece(white(7, 50)));
  CHECK(FragmentBank({piece})(white(7, 50))[0].size() == 0);
  CHECK(summary(FragmentBank({piece})(flat(9, 9, 0))[0]).greatest == 0);
  piece.near = Region{13, 0, 5, 5};
  CHECK(piece.score(image) == -1);
}

TEST_CASE("thresholds and selection agree with entropies that are counted") {
  const Matrix<float> scores{{0.1F, 5}, {0.2F, 5}, {0.6F, 5}, {0.9F, 5}};
  CHECK(informative_thresholds(scores, {background, background, 0, 0}) == std::vector{0.4F, 5.0F});

  Random random(3);
  Labels labels;
  Matrix<float> x(300, 14);
  for (Index i = 0; i < x.rows(); ++i) {
    const Index label = labels.emplace_back(i % 3 - 1);
    for (Index j = 0; j < 13; ++j) {
      x(i, j) = random.uniform() < (j % 3 - 1 == label ? 0.5 + 0.03 * static_cast<double>(j) : 0.3)
                    ? 1
                    : 0;
    }
  }
  x.col(13) = x.col(12);
  const Selection found = select_features(x, labels, 99);
  REQUIRE(found.features.size() == 14);
  CHECK(found.features.back() == 13);
  CHECK(found.information.back() == near(0, 1e-12));
  for (std::size_t step = 0; step < 14; ++step) {
    const auto worth = [&](Index j) {
      double bits =
          joint_entropy(x, {j}) + joint_entropy(x, {}, labels) - joint_entropy(x, {j}, labels);
      for (const Index w : std::span(found.features).first(step)) {
        bits = std::min(bits, joint_entropy(x, {j, w}) + joint_entropy(x, {w}, labels) -
                                  joint_entropy(x, {w}) - joint_entropy(x, {j, w}, labels));
      }
      return bits;
    };
    CHECK(found.information[step] == near(worth(found.features[step]), 1e-10));
    for (std::size_t later = step; later < 14; ++later) {
      CHECK(worth(found.features[later]) <= found.information[step] + 1e-10);
    }
  }
  // After a perfect feature nothing adds information, and the better of the rest comes next.
  const Matrix<float> easy{{1, 1, 1}, {0, 1, 1}, {0, 1, 1}, {0, 1, 0}, {0, 0, 0}, {0, 0, 0}};
  CHECK(select_features(easy, {0, 0, 0, 0, 1, 1}, 2).features == std::vector<Index>{1, 2});
  CHECK(select_features(Matrix<float>{{1}, {0}}, {0, 1}, 1).information[0] == 1);
}

TEST_CASE_TEMPLATE("a planted feature enters the pool and stays, among ever more distractors", Rule,
                   BayesianRule, HeuristicRule) {
  struct Draw {
    bool in_class;
    std::uint64_t number;
  };
  struct Coin {
    std::uint64_t name;
    bool operator()(const Draw& draw) const {
      const double chance = name == 200 ? (draw.in_class ? 0.9 : 0.1) : 0.5;
      return Random(name, draw.number).uniform() < chance;
    }
  };
  OnlineSelector<Coin, Rule> selector({.pool = 3, .waiting = 150});
  int absences = 0;
  for (std::uint64_t i = 0; i < 3000; ++i) {
    selector.learn(Draw{i % 2 == 0, i}, i % 2 == 0);
    selector.offer({i});
    const auto planted = [](const auto& entry) { return entry.feature.name == 200; };
    if (i > 320 && std::ranges::none_of(selector.pool(), planted)) ++absences;
  }
  CHECK(absences == 0);
  CHECK(selector.pool().size() == 3);
  CHECK(selector.waiting() <= 150);
  CHECK(selector.classifier().weights.maxCoeff() == near(2 * std::log(9), 0.3));
}

TEST_CASE("a lambda can be a feature, and a stream that is sorted by class is refused") {
  const auto above = [](int least) { return [least](int x) { return x > least; }; };
  OnlineSelector<decltype(above(0))> selector({.pool = 1, .waiting = 3});
  selector.learn(0, false);
  for (const int least : {20, 30, 40, 50, 4}) selector.offer(above(least));
  selector.learn(9, true);
  CHECK_REFUSED("mix the classes", selector.classifier());
  for (int i = 0; i < 50; ++i) selector.learn(i % 10, i % 10 > 4);
  CHECK(selector.pool().front().feature(5));
  CHECK(selector.classifier().classify(Matrix<float>{{1}, {0}}) == Labels{0, background});
}

TEST_CASE("resizing takes the means of areas") {
  CHECK(gap(matrix_of(resized(Picture{{0, 3, 6}, {6, 9, 12}}, 1, 2)), Exact{{4, 8}}) < 1e-6);
  const Picture image = white(12, 18);
  CHECK(gap(matrix_of(resized(image, 4, 6)), matrix_of(block_average(image, 3))) < 1e-6);
  CHECK(summary(resized(image, 31, 7)).mean == near(summary(image).mean, 1e-6));
  CHECK(resized(flat(7, 5, 0.3), 3, 11) == flat(3, 11, 0.3));
  CHECK_REFUSED("does not lie within", cropped(image, 10, 0, 3, 1));
}
