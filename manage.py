#!/usr/bin/env python
from aicoven.cli import main

if __name__ == "__main__":
    main()
