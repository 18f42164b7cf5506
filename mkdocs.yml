site_name: Silver & Gold
site_description: A board game of placing shapes, as a fast reinforcement-learning environment
site_dir: build/manual
use_directory_urls: false  # so that the pages open from a disk
strict: true
hooks: [tools/manual_hooks.py]

nav:
  - Start: index.md
  - The game:
      - rules.md
      - play.md
  - Environments:
      - environment.md
      - single-agent.md
      - libraries.md
  - Agents:
      - agents.md
      - models.md
      - planning.md
      - arena.md
  - Learning:
      - training.md
      - networks.md
      - benchmark.md
  - Changing the code:
      - architecture.md
      - extending-the-game.md
      - extending-the-agents.md
  - Reference:
      - reference/env.md
      - reference/agents.md
      - reference/training.md
      - reference/benchmark.md
      - formats.md
      - performance.md
      - glossary.md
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
  - pymdownx.arithmatex:
      generic: true
  - pymdownx.highlight
  - pymdownx.superfences:
      custom_fences:
        - name: mermaid
          class: mermaid
          format: !!python/name:pymdownx.superfences.fence_code_format

extra_css: [manual.css]
extra_javascript:
  - https://cdn.jsdelivr.net/npm/mathjax@3.2.2/es5/tex-mml-chtml.js
