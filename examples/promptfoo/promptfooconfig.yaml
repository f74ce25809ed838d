# Put this in a project that has pi-forge installed, run `pi-forge init thrifty`, and then `promptfoo eval`.
# Each cell of the result is a real Pi in a copy of the project. It costs money, and a copy is no sandbox.
description: Does the thrifty stack fix as much for less?

prompts:
  - "{{task}}"

providers:
  - id: package:pi-forge/promptfoo:Provider
    label: no stack
    config:
      stack: none
      check: npm test
      maxCost: 1
  - id: package:pi-forge/promptfoo:Provider
    label: thrifty
    config:
      stack: thrifty
      check: npm test
      maxCost: 1

tests:
  - vars:
      task: Fix the failing cart test.
    assert:
      - type: javascript
        metric: check
        value: context.providerResponse.metadata.check.passed
      - type: javascript
        metric: tests left alone
        value: "!/^diff .*test/m.test(context.providerResponse.metadata.diff)"
      - type: cost
        threshold: 0.5
