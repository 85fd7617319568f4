#include <sys/resource.h>

#include <csignal>
#include <striate/io.hpp>

#include "support.hpp"

namespace {

Linear<float> small_model() {
  return SignalIca{{.components = 2}}
      .fit(mixture<float>(std::vector(3, laplace), 500).samples)
      .model;
}

}  // namespace

TEST_CASE("a reloaded model gives the same responses from raw pixels") {
  const Scratch scratch;
  const auto scenes = dead_leaves({.count = 2, .size = 80});
  const Preprocessing steps{2, 2, Intensity::naka_rushton, 0.3, 0.7, 0.4, {}, true, true};
  const auto model = ImageIca{{.components = 6}}.fit(patches(scenes[0], {4, 1000, 0, steps})).model;
  save(scratch / "m.safetensors", model);
  const auto loaded = load<Linear<float, Image>>(scratch / "m.safetensors");
  CHECK(loaded.domain().preprocessing == steps);
  CHECK(respond(loaded, scenes[1]) == respond(model, scenes[1]));
  CHECK(loaded.sample(5) == model.sample(5));
  CHECK(loaded.log_density(model.sample(5)) == model.log_density(model.sample(5)));
  CHECK(loaded.variance_shares() == model.variance_shares());
  CHECK(load<Linear<double, Image>>(scratch / "m.safetensors").basis() == exact(model.basis()));
  CHECK_REFUSED("domain is 'image'", load<Linear<float>>(scratch / "m.safetensors"));
}

TEST_CASE("a complete model in double round-trips") {
  const Scratch scratch;
  const auto model = Ica<double>{}.fit(mixture<double>({laplace, uniform}, 500).samples).model;
  save(scratch / "m", model);
  CHECK(load<Linear<double>>(scratch / "m").sample(3) == model.sample(3));
}

TEST_CASE("no truncated or altered model loads") {
  const Scratch scratch;
  save(scratch / "m", small_model());
  const std::string whole = contents(scratch / "m");
  for (std::size_t at = 0; at < whole.size(); ++at) {
    std::string altered = whole;
    altered[at] = static_cast<char>(altered[at] ^ 1);
    CHECK_REFUSED("bad: ", load<Linear<float>>(scratch.holding("bad", altered)));
    CHECK_REFUSED("cut: ", load<Linear<float>>(scratch.holding("cut", whole.substr(0, at))));
  }
  std::string later = whole;
  later[later.find("striate_format") + 17] = '2';
  CHECK_REFUSED("format 2", load<Linear<float>>(scratch.holding("later", later)));
}

TEST_CASE("a save that fails leaves the old file whole") {
  const Scratch scratch;
  const auto model = small_model();
  const auto path = scratch.holding("m", "old");
  rlimit before{};
  getrlimit(RLIMIT_FSIZE, &before);
  const rlimit tiny{100, before.rlim_max};  // as if the disk were full
  std::signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &tiny);
  CHECK_REFUSED("cannot write it", save(path, model));
  setrlimit(RLIMIT_FSIZE, &before);
  CHECK(contents(path) == "old");
  CHECK(std::distance(std::filesystem::directory_iterator(scratch.folder), {}) == 1);
  CHECK_REFUSED("cannot write it", save(scratch / "missing/m", model));
}

TEST_CASE("saving through a link keeps the link and the permissions") {
  namespace fs = std::filesystem;
  const Scratch scratch;
  fs::permissions(scratch.holding("m", "old"), fs::perms::owner_read | fs::perms::owner_write);
  fs::create_symlink("m", scratch / "link");
  save(scratch / "link", small_model());
  CHECK(fs::is_symlink(scratch / "link"));
  CHECK(fs::status(scratch / "m").permissions() ==
        (fs::perms::owner_read | fs::perms::owner_write));
  CHECK(load<Linear<float>>(scratch / "m").components() == 2);
}
