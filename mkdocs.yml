site_name: Silver & Gold
site_description: A board game of placing shapes, as a fast reinforcement-learning environment
site_dir: build/manual
use_directory_urls: false  # so that the pages open from a disk
strict: true
hooks: [tools/manual_hooks.py]

nav:
  - Start: index.md
  - play.md
  - rules.md
  - environment.md
  - training.md
  - agents.md
  - search.md
  - arena.md
  - benchmark.md
  - extending.md
  - performance.md
  - Reference:
      - formats.md
      - glossary.md
      - Changelog: changelog.md
      - reference/env.md
      - reference/agents.md
      - reference/training.md
      - reference/benchmark.md
not_in_nav: /source/

validation:
  nav:
    omitted_files: warn
  links:
    anchors: warn
    unrecognized_links: warn

theme:
  name: material
  font: false
  palette:
    primary: blue grey
  features: [content.code.copy, navigation.sections]

plugins:
  - search
  - offline
  - mkdocstrings:
      handlers:
        python:
          paths: [., agents, training, app]
          options:
            filters: public
            merge_init_into_class: true
            separate_signature: true
            show_attribute_values: false
            show_bases: false
            show_if_no_docstring: true
            show_root_heading: true
            show_source: false
            docstring_options:
              warn_missing_types: false

markdown_extensions:
  - toc:
      permalink: true
      toc_depth: 3
  - pymdownx.highlight
  - pymdownx.superfences

extra_css: [manual.css]
