"""Hydra and nothing else, for the time of `--help`."""

import hydra


@hydra.main(version_base="1.3")
def main(config):
    print(config)


if __name__ == "__main__":
    main()
