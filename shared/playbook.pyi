from fablewire.shared.domain.playbook import *
