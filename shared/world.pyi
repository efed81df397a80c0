from fablewire.shared.domain.world import *
